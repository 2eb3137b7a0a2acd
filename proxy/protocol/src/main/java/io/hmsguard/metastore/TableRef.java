package io.hmsguard.metastore;

import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.util.Optional;

/**
 * A table as its caller wrote it. The database carries the catalog, as {@code @catalog#db}, only if the caller named
 * one: Hive 2 does not know that form, and a later server has a default of its own.
 */
public record TableRef(String database, String table) {
    public static TableRef inCatalog(String catalog, String database, String table) {
        return new TableRef(database.startsWith("@") ? database : withCatalog(catalog, database), table);
    }

    /** Takes the database's name as it is, even if it starts with {@code @}. */
    public static String withCatalog(String catalog, String database) {
        return "@" + catalog + "#" + database;
    }

    public Optional<String> catalog() {
        int separator = database.indexOf('#');
        return database.startsWith("@") && separator > 0
                ? Optional.of(database.substring(1, separator))
                : Optional.empty();
    }

    public String bareDatabase() {
        return catalog().map(name -> database.substring(name.length() + 2)).orElse(database);
    }

    public TableName name() {
        return new TableName(catalog().orElse(TableName.DEFAULT_CATALOG), bareDatabase(), table);
    }

    /** Returns the first two arguments of most calls. */
    public Struct asArguments() {
        return Struct.EMPTY.with(1, Value.string(database)).with(2, Value.string(table));
    }
}
