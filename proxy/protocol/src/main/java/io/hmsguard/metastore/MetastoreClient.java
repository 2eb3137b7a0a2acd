package io.hmsguard.metastore;

import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.MessageBuffer;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;
import org.jspecify.annotations.Nullable;

/**
 * The calls that the guard itself makes, over a transport that it is handed. Lists are streamed, never held. An error
 * from the metastore is thrown as {@link MetastoreError}.
 */
public final class MetastoreClient {
    /** A 16-bit argument can carry no larger maximum. */
    public static final int LARGEST_MAX = Short.MAX_VALUE;

    public static final int NO_MAX = -1;

    /** Clients count up from zero, so this marks the guard's own calls in a packet capture. */
    private static final int SEQUENCE = -1;

    private static final int MAX_RESULT_BYTES = 16 << 20;
    private static final String TABLES_BY_NAME = "get_table_objects_by_name_req";

    /** The metastore describes an insert-only table only to a client that declares {@code INSERT_ONLY_TABLES}. */
    private static final Value CAPABILITIES =
            Struct.EMPTY.with(1, Value.list(TType.I32, List.of(Value.i32(2)))).toValue();

    private final Transport transport;
    private final @Nullable Duration timeout;
    private @Nullable String user;
    private boolean userIsNamed;

    public MetastoreClient(Transport transport) {
        this(transport, null);
    }

    public MetastoreClient(Transport transport, @Nullable Duration timeout) {
        this.transport = transport;
        this.timeout = timeout;
    }

    public static Message request(String method, Struct arguments) {
        return Message.of(new Header(method, TMessageType.CALL, SEQUENCE), arguments);
    }

    public static Struct asOnlyArgument(Struct request) {
        return Struct.EMPTY.with(1, request.toValue());
    }

    /** Lists names unsorted, so the cost depends on the maximum and not on the table's size. */
    public long namesBySpec(TableRef table, List<String> values, int max, ReplyShape.Rows rows) throws IOException {
        Struct arguments = table.asArguments().with(3, Value.strings(values)).with(4, Value.i16(max));
        return list("get_partition_names_ps", arguments, ReplyShape.NAMES, rows);
    }

    /** Lists all names in the order in which listings return partitions. */
    public long sortedNames(TableRef table, ReplyShape.Rows rows) throws IOException {
        return list("get_partition_names", table.asArguments().with(3, Value.i16(NO_MAX)), ReplyShape.NAMES, rows);
    }

    /** Counts an expression's matches, which only Hive 4 can do. */
    public long countByExpression(Struct request, int max) throws IOException {
        // The listing ignores the order, so a bad one must not fail the count.
        Struct probe = request.without(7).with(5, Value.i16(max));
        return list("get_partition_names_req", asOnlyArgument(probe), ReplyShape.NAMES, ReplyShape.SKIP);
    }

    public long countKeyValues(Struct request, long max) throws IOException {
        Struct probe = request.with(8, Value.i64(max));
        return list("get_partition_values", asOnlyArgument(probe), ReplyShape.WRAPPED_LIST, ReplyShape.SKIP);
    }

    /** The empty filter counts the table. */
    public long countByFilter(TableRef table, String filter) throws IOException {
        return call(
                "get_num_partitions_by_filter", table.asArguments().with(3, Value.string(filter)), (reply, body) -> {
                    long[] count = {0};
                    body.readField(0, TType.I32, () -> count[0] = body.readI32());
                    return count[0];
                });
    }

    /** Tells the version by asking for zero names through a method that Hive 4 added. */
    public boolean isHive4OrLater(TableRef table) throws IOException {
        Struct request = TableFields.CATALOG_FIRST
                .write(table)
                .with(4, Value.strings(List.of("")))
                .with(5, Value.i16(0));
        return offers("get_partition_names_ps_req", asOnlyArgument(request));
    }

    /** Hive 2.3 and 3.1 both answer "3.0". */
    public String version() throws IOException {
        return result("getVersion", Struct.EMPTY).string(0).orElse("");
    }

    public boolean isHive3OrLater() throws IOException {
        return offers("get_catalogs", Struct.EMPTY);
    }

    private boolean offers(String method, Struct arguments) throws IOException {
        try {
            run(method, arguments);
            return true;
        } catch (MetastoreError e) {
            if (e.isUnknownMethod()) {
                return false;
            }
            throw e;
        }
    }

    /** Reads the {@code Table} struct by the one method that every supported version has. */
    public Struct table(TableRef table) throws IOException {
        return result(
                        "get_table_req",
                        asOnlyArgument(TableFields.TABLE_REQUEST.write(table).with(3, CAPABILITIES)))
                .struct(0)
                .struct(1);
    }

    /** Returns the {@code Table} structs of the named tables that exist. */
    public List<Struct> tables(String database, List<String> names) throws IOException {
        return result(TABLES_BY_NAME, tablesRequest(database, names))
                .struct(0)
                .structs(1)
                .toList();
    }

    /** Reads the named tables without holding them, and returns how many exist. */
    public long skipTables(String database, List<String> names) throws IOException {
        return list(TABLES_BY_NAME, tablesRequest(database, names), ReplyShape.WRAPPED_LIST, ReplyShape.SKIP);
    }

    private static Struct tablesRequest(String database, List<String> names) {
        TableRef named = new TableRef(database, "");
        Struct request = Struct.EMPTY
                .with(1, Value.string(named.bareDatabase()))
                .with(2, Value.strings(names))
                .with(3, CAPABILITIES);
        return asOnlyArgument(named.catalog()
                .map(catalog -> request.with(4, Value.string(catalog)))
                .orElse(request));
    }

    /**
     * Sets the user of this connection, and of any that replaces it. A metastore hangs up on a second {@code set_ugi},
     * so this sends only one for each connection.
     */
    public void setUser(String name) throws IOException {
        user = name;
        if (!userIsNamed) {
            userIsNamed = true;
            run("set_ugi", userArguments(name));
        }
    }

    /** The next call opens another connection, on which the user must be set again. */
    public void connectionWasClosed() {
        userIsNamed = false;
    }

    public long currentEventId() throws IOException {
        return result("get_current_notificationEventId", Struct.EMPTY)
                .struct(0)
                .number(1, TType.I64)
                .orElseThrow(() -> new IOException("the metastore gave no notification id"));
    }

    public String setting(String name, String fallback) throws IOException {
        return result(
                        "get_config_value",
                        Struct.EMPTY.with(1, Value.string(name)).with(2, Value.string(fallback)))
                .string(0)
                .orElse(fallback);
    }

    /** Turns off the metastore's check of column type changes for this connection, if the metastore allows that. */
    public void skipColumnTypeCheck() throws IOException {
        try {
            run(
                    "setMetaConf",
                    Struct.EMPTY
                            .with(1, Value.string("hive.metastore.disallow.incompatible.col.type.changes"))
                            .with(2, Value.string("false")));
        } catch (MetastoreError notOffered) {
            // The check stays on, so the metastore may refuse the new columns with its own error.
        }
    }

    public static Message setUserRequest(String user) {
        return request("set_ugi", userArguments(user));
    }

    public static Struct userArguments(String user) {
        return Struct.EMPTY.with(1, Value.string(user)).with(2, Value.strings(List.of()));
    }

    /** The context is an {@code EnvironmentContext} struct. */
    public void alterTable(TableRef table, Struct altered, Struct context) throws IOException {
        run(
                "alter_table_with_environment_context",
                table.asArguments().with(3, altered.toValue()).with(4, context.toValue()));
    }

    /** Holds the whole reply in memory, so the result must be small. The return value is in field 0. */
    public Struct result(String method, Struct arguments) throws IOException {
        return call(
                method,
                arguments,
                (reply, body) ->
                        MessageBuffer.readSmall(reply, body, MAX_RESULT_BYTES).body());
    }

    /** Discards the call's result. */
    public void run(String method, Struct arguments) throws IOException {
        call(method, arguments, (reply, body) -> {
            body.skipStruct();
            return reply;
        });
    }

    /** Returns the number of rows. */
    public long list(String method, Struct arguments, ReplyShape shape, ReplyShape.Rows rows) throws IOException {
        return call(method, arguments, (reply, body) -> shape.walk(body, rows));
    }

    public <T> T call(String method, Struct arguments, Transport.ReplyReader<T> success) throws IOException {
        Transport.ReplyReader<T> reader = (reply, body) -> {
            if (Outcome.of(reply, body) != Outcome.SUCCESS) {
                throw MetastoreError.read(reply, body);
            }
            return success.read(reply, body);
        };
        if (user != null) {
            setUser(user);
        }
        Message request = request(method, arguments);
        try {
            return timeout == null ? transport.call(request, reader) : transport.call(request, timeout, reader);
        } catch (MetastoreError e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            connectionWasClosed();
            throw e;
        }
    }
}
