package io.hmsguard.metastore;

import java.util.Arrays;
import java.util.Locale;

/** A table's name as the metastore stores it: trimmed, in lower case, with its catalog. */
public record TableName(String catalog, String database, String table) {
    public static final String DEFAULT_CATALOG = "hive";

    /** This stands in where a call is about no table. Its text is empty. */
    public static final TableName NONE = new TableName(DEFAULT_CATALOG, "", "");

    public TableName {
        catalog = normalise(catalog);
        database = normalise(database);
        table = normalise(table);
    }

    /** Reads {@code db.table}, {@code @catalog#db.table} or {@code catalog.db.table}. */
    public static TableName parse(String text) {
        String[] parts = text.split("\\.", -1);
        if (parts.length < 2 || parts.length > 3 || Arrays.stream(parts).anyMatch(String::isBlank)) {
            throw new IllegalArgumentException("\"" + text + "\" is not a table name: write DATABASE.TABLE");
        }
        return parts.length == 2 ? new TableRef(parts[0], parts[1]).name() : fromText(text);
    }

    /** Reverses {@link #toString}. It takes any text, since clients also ask for names that no table can have. */
    public static TableName fromText(String text) {
        String[] parts = text.split("\\.", 3);
        return parts.length == 3
                ? new TableName(parts[0], parts[1], parts[2])
                : new TableName(DEFAULT_CATALOG, parts[0], parts.length == 2 ? parts[1] : "");
    }

    private static String normalise(String part) {
        return part.trim().toLowerCase(Locale.ROOT);
    }

    /** Names the catalog only if it is not the default one, since Hive 2 knows none. */
    public TableRef toRef() {
        return catalog.equals(DEFAULT_CATALOG)
                ? new TableRef(database, table)
                : TableRef.inCatalog(catalog, database, table);
    }

    /** Returns {@code db.table}, which is what policies match in any catalog. */
    public String withoutCatalog() {
        return database + "." + table;
    }

    /** Quotes the name for SQL, in case a part is a reserved word. SQL has no place for the metastore's catalog. */
    public String quoted() {
        return "`" + database.replace("`", "``") + "`.`" + table.replace("`", "``") + "`";
    }

    @Override
    public String toString() {
        if (equals(NONE)) {
            return "";
        }
        return catalog.equals(DEFAULT_CATALOG) ? withoutCatalog() : catalog + "." + withoutCatalog();
    }
}
