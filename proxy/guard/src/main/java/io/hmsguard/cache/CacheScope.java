package io.hmsguard.cache;

import io.hmsguard.metastore.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of the metastore that a reply depends on, or that a change touches. Catalogs are not told apart, which only
 * drops more than is needed.
 */
record CacheScope(CachedPart part, String database, String table) {
    static final CacheScope EVERYTHING = new CacheScope(CachedPart.EVERYTHING, "", "");
    static final CacheScope DATABASE_NAMES = new CacheScope(CachedPart.DATABASE_NAMES, "", "");

    enum CachedPart {
        EVERYTHING,
        DATABASE_NAMES,
        /** A database, and all that is in it. */
        DATABASE,
        TABLE_NAMES,
        /** A table, and its partitions. */
        TABLE,
        PARTITIONS
    }

    static CacheScope of(CachedPart part, TableName name) {
        return new CacheScope(
                part, name.database(), part == CachedPart.TABLE || part == CachedPart.PARTITIONS ? name.table() : "");
    }

    /** Returns what the creation, change or drop of a table touches. */
    static List<CacheScope> ofTable(TableName name) {
        return List.of(of(CachedPart.TABLE, name), of(CachedPart.TABLE_NAMES, name));
    }

    static List<CacheScope> ofDatabase(TableName name) {
        return List.of(of(CachedPart.DATABASE, name), DATABASE_NAMES);
    }

    /** Returns the next wider scope, a change of which also changes this one. */
    @Nullable
    CacheScope parent() {
        return switch (part) {
            case EVERYTHING -> null;
            case DATABASE_NAMES, DATABASE -> EVERYTHING;
            case TABLE_NAMES, TABLE -> new CacheScope(CachedPart.DATABASE, database, "");
            case PARTITIONS -> new CacheScope(CachedPart.TABLE, database, table);
        };
    }
}
