package io.hmsguard.compat;

import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Exchange;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;

/**
 * Hive 4.0.1 removed {@code get_table} and {@code get_table_objects_by_name}, without which Spark opens no table. When
 * the metastore says that it lacks them, this asks through their {@code _req} forms. It calls the metastore itself, so
 * it comes last in the chain.
 */
public final class RemovedTableMethods implements CallFilter {
    private static final String GET_TABLE = "get_table";
    private static final int CATALOG_FIELD = 4;

    private final Connection connection;
    /** Learnt for each connection, so that it stays true through an upgrade of the metastore. */
    private boolean removed;

    public RemovedTableMethods(Connection connection) {
        this.connection = connection;
    }

    @Override
    public boolean wants(String method) {
        return method.equals(GET_TABLE) || method.equals("get_table_objects_by_name");
    }

    @Override
    public void intercept(Exchange exchange) throws IOException {
        if (!removed) {
            try {
                connection
                        .metastore()
                        .call(exchange.request(), (reply, body) -> relayUnlessThriftError(exchange, reply, body));
                return;
            } catch (MetastoreError error) {
                if (!error.isUnknownMethod()) {
                    exchange.fail(error.reply());
                    return;
                }
                removed = true;
            }
        }
        translate(exchange);
    }

    private static Outcome relayUnlessThriftError(Exchange exchange, Header reply, WireReader body) throws IOException {
        Outcome outcome = Outcome.of(reply, body);
        if (outcome == Outcome.APPLICATION_ERROR) {
            throw MetastoreError.read(reply, body);
        }
        body.copyMessageTo(exchange.beginReply(outcome));
        body.skipStruct();
        return outcome;
    }

    private void translate(Exchange exchange) throws IOException {
        Header call = exchange.request().header();
        boolean single = call.method().equals(GET_TABLE);
        Struct arguments =
                MetastoreClient.asOnlyArgument(asRequest(exchange.request().body()));
        try {
            Sink client = new MetastoreClient(connection.metastore())
                    .call(call.method() + "_req", arguments, (reply, body) -> {
                        byte type = single ? TType.STRUCT : TType.LIST;
                        Sink out = exchange.beginReply(Outcome.SUCCESS);
                        out.write(call.withType(TMessageType.REPLY).encode());
                        body.readField(
                                0,
                                TType.STRUCT,
                                () -> body.readField(1, type, () -> {
                                    out.write(Value.fieldHeader(0, type));
                                    body.copy(out, () -> body.skip(type));
                                }));
                        return out;
                    });
            client.write(Value.stop());
        } catch (MetastoreError error) {
            // get_table declares the same errors as its successor. The other declares none in Hive 3, so Thrift made
            // them its own.
            exchange.fail(
                    single || !error.isDeclared()
                            ? error.asReplyTo(call)
                            : Message.applicationError(
                                    call, TApplicationException.INTERNAL_ERROR, String.valueOf(error.getMessage())));
        }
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
