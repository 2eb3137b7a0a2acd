package io.hmsguard.compat;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;

/**
 * Hive 4.0.1 removed {@code get_table} and {@code get_table_objects_by_name}, without which Spark opens no table. When
 * the metastore says that it lacks them, this asks through their {@code _req} forms.
 */
public final class RemovedTableMethods implements CallFilter {
    private static final String GET_TABLE = "get_table";
    private static final int CATALOG_FIELD = 4;

    /** The filter learns this anew for each connection, so that it notices an upgrade of the metastore. */
    private boolean removed;

    @Override
    public boolean wants(HiveMethod method) {
        return method.is(GET_TABLE) || method.is("get_table_objects_by_name");
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {
        if (!removed) {
            Reply reply = next.send(call);
            if (!(reply instanceof Reply.Streamed error) || reply.outcome() != Outcome.APPLICATION_ERROR) {
                return reply;
            }
            Reply.Held held = error.hold();
            removed = MetastoreError.of(held.message()).isUnknownMethod();
            if (!removed) {
                return held;
            }
        }
        return translate(call, next);
    }

    private static Reply translate(Call call, Next next) throws IOException {
        boolean single = call.method().is(GET_TABLE);
        Reply reply = next.send(Call.of(MetastoreClient.request(
                call.method().name() + "_req", MetastoreClient.asOnlyArgument(asRequest(call.arguments())))));
        if (!(reply instanceof Reply.Streamed streamed)) {
            return reply;
        } else if (reply.outcome() == Outcome.SUCCESS) {
            return unwrapped(streamed, call.header().withType(TMessageType.REPLY), single ? TType.STRUCT : TType.LIST);
        }
        // get_table_req declares the same errors as get_table. On Hive 3, get_table_objects_by_name declares none, so
        // its clients expect a TApplicationException.
        Reply.Held error = streamed.hold();
        return single || reply.outcome() == Outcome.APPLICATION_ERROR
                ? error.to(call.header())
                : new Reply.Held(Message.applicationError(
                        call.header(),
                        TApplicationException.INTERNAL_ERROR,
                        String.valueOf(MetastoreError.of(error.message()).getMessage())));
    }

    /** The old methods return what the new ones wrap in field 1 of a struct. */
    private static Reply unwrapped(Reply.Streamed reply, Header header, byte type) {
        return reply.rewrite(header, (body, client) -> {
            client.write(header.encode());
            body.readField(
                    0,
                    TType.STRUCT,
                    () -> body.readField(1, type, () -> {
                        client.write(Value.fieldHeader(0, type));
                        body.copy(client, () -> body.skip(type));
                    }));
            client.write(Value.stop());
        });
    }

    /** The requests begin with the old arguments, but take the catalog in a field of its own. */
    private static Struct asRequest(Struct arguments) {
        TableRef ref = new TableRef(arguments.string(1).orElse(""), "");
        return ref.catalog()
                .map(catalog ->
                        arguments.with(1, Value.string(ref.bareDatabase())).with(CATALOG_FIELD, Value.string(catalog)))
                .orElse(arguments);
    }
}
