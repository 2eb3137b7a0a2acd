package io.hmsguard.metastore;

/**
 * Something that a call changes, and how.
 *
 * @param name has an empty table for a database, and an empty database too for what lies outside any, such as a role
 */
public record WriteTarget(TableName name, Harm harm) {
    /** What a write takes away. */
    public enum Harm {
        DROP,
        TRUNCATE,
        RENAME,
        DROP_PARTITIONS,
        OTHER
    }

    public boolean isDatabase() {
        return name.table().isEmpty() && !name.database().isEmpty();
    }

    /** Returns the table's or the database's name, or an empty string. */
    public String label() {
        return isDatabase() ? name.toString().replaceFirst("\\.$", "") : name.toString();
    }
}
