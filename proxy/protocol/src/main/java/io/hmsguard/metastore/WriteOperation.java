package io.hmsguard.metastore;

/** What a write does to tables and partitions. */
public enum WriteOperation {
    CREATE_TABLE,
    /** Stores nothing, but its caller goes on to store the table that it returns. */
    PREVIEW_TABLE,
    ALTER_TABLE,
    DROP_TABLE,
    DROP_DATABASE,
    TRUNCATE,
    ADD_PARTITIONS,
    /** Adds partitions that are given as {@code PartitionSpec}s. */
    ADD_PARTITION_SPECS,
    ALTER_PARTITIONS,
    RENAME_PARTITION,
    DROP_PARTITION,
    /** Drops by names or expressions, and loads all that match at once. */
    DROP_PARTITIONS,
    EXCHANGE,
    /** Announces files that the client has written. */
    INSERT_EVENT,
    /** From Hive 3, a transaction asks for a write id for each table that it writes. */
    ALLOCATE_WRITE_IDS,
    /** Commits a transaction, and names no table. */
    COMMIT;

    boolean changesTables() {
        return this != PREVIEW_TABLE && this != ALLOCATE_WRITE_IDS && this != COMMIT;
    }

    public boolean storesTable() {
        return this == CREATE_TABLE || this == PREVIEW_TABLE || this == ALTER_TABLE;
    }

    public boolean isDrop() {
        return this == DROP_TABLE || this == DROP_DATABASE || this == DROP_PARTITION || this == DROP_PARTITIONS;
    }
}
