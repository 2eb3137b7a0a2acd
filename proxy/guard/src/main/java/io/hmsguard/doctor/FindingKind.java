package io.hmsguard.doctor;

/** The kinds of finding. Users' scripts depend on these names. */
public enum FindingKind {
    MISSING_SCHEMA(Severity.ERROR),
    INVALID_SCHEMA(Severity.ERROR),
    STORED_LITERAL(Severity.ERROR),
    FILES_IN_USE(Severity.ERROR),
    MISSING_FOLDER(Severity.ERROR),
    TOO_MANY_PARTITIONS(Severity.WARNING),
    UNREADABLE_BY_IMPALA(Severity.WARNING),
    COLUMN_DRIFT(Severity.WARNING),
    PARTITION_DRIFT(Severity.WARNING),
    FOLDERS_WITHOUT_PARTITION(Severity.WARNING),
    FILES_WITHOUT_PARTITION(Severity.WARNING),
    FILES_IN_SUBFOLDERS(Severity.WARNING),
    ABANDONED_FILES(Severity.WARNING),
    EMPTY_FILES(Severity.WARNING),
    TINY_FILES(Severity.WARNING),
    NOT_EXAMINED(Severity.WARNING),
    OLD_PARTITION_COLUMNS(Severity.ADVICE),
    TINY_PARTITIONS(Severity.ADVICE),
    WIDE_AVRO(Severity.ADVICE);

    private final Severity severity;

    FindingKind(Severity severity) {
        this.severity = severity;
    }

    public Severity severity() {
        return severity;
    }
}
