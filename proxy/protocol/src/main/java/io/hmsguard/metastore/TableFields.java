package io.hmsguard.metastore;

import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.nio.ByteBuffer;
import java.util.Optional;

/** The field ids under which a struct names a table. */
public record TableFields(int catalog, int database, int table) {
    /** No Thrift field has this id. */
    static final int NONE = Integer.MIN_VALUE;

    /** Calls without a request struct take the database and the table as their first arguments. */
    public static final TableFields ARGUMENTS = new TableFields(NONE, 1, 2);
    /** A {@code GetTableRequest} has these fields. */
    public static final TableFields TABLE_REQUEST = new TableFields(4, 1, 2);
    /** Most of Hive 4's request structs have these fields. */
    public static final TableFields CATALOG_FIRST = new TableFields(1, 2, 3);

    public static final TableFields TABLE = new TableFields(17, 2, 1);
    public static final TableFields EXPRESSION_REQUEST = new TableFields(6, 1, 2);
    public static final TableFields ADD_REQUEST = new TableFields(6, 1, 2);
    public static final TableFields DROP_REQUEST = new TableFields(9, 1, 2);
    public static final TableFields VALUES_REQUEST = new TableFields(9, 1, 2);

    /** This bound is well above the 256 characters that the metastore's schema holds. */
    private static final int MAX_NAME_BYTES = 2048;

    /** Returns empty if the struct cannot name a stored table, so that the metastore gives its own error. */
    public Optional<TableRef> read(Struct struct) {
        return name(struct, database)
                .flatMap(db -> name(struct, table)
                        .map(tableName -> name(struct, catalog)
                                .map(catalogName -> TableRef.inCatalog(catalogName, db, tableName))
                                .orElseGet(() -> new TableRef(db, tableName))));
    }

    /** Returns the database that the struct names, with an empty table. */
    Optional<TableRef> readDatabase(Struct struct) {
        return name(struct, database)
                .map(db -> name(struct, catalog)
                        .map(catalogName -> TableRef.inCatalog(catalogName, db, ""))
                        .orElseGet(() -> new TableRef(db, "")));
    }

    /** Returns a struct that names the table in these fields. */
    public Struct write(TableRef ref) {
        Struct named =
                Struct.EMPTY.with(database, Value.string(ref.bareDatabase())).with(table, Value.string(ref.table()));
        return ref.catalog()
                .map(name -> named.with(catalog, Value.string(name)))
                .orElse(named);
    }

    private static Optional<String> name(Struct struct, int id) {
        return struct.binary(id)
                .map(TableFields::trimmed)
                .filter(name -> name.remaining() <= MAX_NAME_BYTES)
                .map(Value::text);
    }

    private static ByteBuffer trimmed(ByteBuffer name) {
        while (name.hasRemaining() && Byte.toUnsignedInt(name.get(name.position())) <= ' ') {
            name.get();
        }
        while (name.hasRemaining() && Byte.toUnsignedInt(name.get(name.limit() - 1)) <= ' ') {
            name.limit(name.limit() - 1);
        }
        return name;
    }
}
