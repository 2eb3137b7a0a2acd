package io.hmsguard.impala;

/** What the text of Impala's error says about a statement. */
public enum ErrorCause {
    /** Impala's catalog or the metastore lacks the table. Impala also says this when the metastore is down. */
    NO_TABLE,
    /** Impala 3 lacks the option that reloads known partitions. */
    NO_OPTION,
    /** The table could not be loaded: just now, or at its first load, whose failure Impala keeps until INVALIDATE. */
    LOAD,
    /** The partition clause does not fit the table as Impala has it. */
    CLAUSE,
    OTHER;

    public static ErrorCause of(ImpalaStatement statement, ImpalaException error) {
        if (error.says(
                "Table does not exist",
                "Database does not exist",
                "Table not found",
                "no longer exists in the Hive MetaStore")) {
            return NO_TABLE;
        } else if (statement.kind() == ImpalaStatement.StatementKind.INVALIDATE) {
            return OTHER;
        } else if (!statement.options().isEmpty() && error.says("Invalid query option")) {
            return NO_OPTION;
        } else if (error.says(
                "TableLoadingException", "Failed to load metadata for table", "Error loading metadata for table")) {
            return LOAD;
        }
        boolean ofClause = statement.kind() == ImpalaStatement.StatementKind.REFRESH_PARTITION
                && error.says("AnalysisException", "ParseException");
        return ofClause ? CLAUSE : OTHER;
    }
}
