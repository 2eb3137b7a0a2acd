package io.hmsguard.metastore;

/** What a write does to tables and partitions. */
public enum WriteOperation {
    CREATE_TABLE,
    /** The call stores nothing, but its caller goes on to store the table that it returns. */
    PREVIEW_TABLE,
    ALTER_TABLE,
    DROP_TABLE,
    DROP_DATABASE,
    TRUNCATE,
    ADD_PARTITIONS,
    /** The call adds partitions that are given as {@code PartitionSpec}s. */
    ADD_PARTITION_SPECS,
    ALTER_PARTITIONS,
    RENAME_PARTITION,
    DROP_PARTITION,
    /** The call drops by names or expressions, and the metastore loads all the matches at once. */
    DROP_PARTITIONS,
    EXCHANGE,
    /** The call announces files that the client has written. */
    INSERT_EVENT,
    /** From Hive 3, a transaction asks for a write id for each table that it writes. */
    ALLOCATE_WRITE_IDS,
    /** The call commits a transaction, and names no table. */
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
