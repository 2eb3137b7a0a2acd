package io.hmsguard.schema;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableCalls;
import io.hmsguard.metrics.Metric;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Exchange;
import io.hmsguard.wire.Struct;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/** Learns from table replies which URLs are in use, and inlines their schemas. */
final class InliningFilter implements CallFilter {
    /** Past this much added to one reply, further tables pass as they are. */
    private static final int MAX_ADDED_CHARS = 4 << 20;

    private final Services services;
    private final Connection connection;
    private int addedChars;

    InliningFilter(Services services, Connection connection) {
        this.services = services;
        this.connection = connection;
    }

    @Override
    public boolean wants(String method) {
        return services.hasRoots() && TableCalls.TABLE_READS.containsKey(method);
    }

    @Override
    public void intercept(Exchange exchange) throws IOException {
        if (TableCalls.isProjected(exchange.request())) {
            exchange.forward(); // the fields left out may hold the user's own literal
            return;
        }
        List<Integer> path = Objects.requireNonNull(
                TableCalls.TABLE_READS.get(exchange.request().header().method()));
        long askedAt = services.ticker().read();
        addedChars = 0;
        exchange.forwardAndEditReply(reply -> {
            // A pass of its own, so that the files of many tables are read side by side.
            TableCalls.edit(reply.body(), path, table -> {
                services.tables().saw(new HiveTable(table), askedAt, "");
                return table;
            });
            return reply.edit(result -> TableCalls.edit(result, path, this::inline));
        });
    }

    /** A table parameter, because partitions copy their table's SerDe parameters and would keep the schema. */
    private Struct inline(Struct stored) {
        HiveTable table = InlinedSchemaRemover.withoutInlined(new HiveTable(stored));
        Struct struct = table.struct();
        if (InlinedSchemaRemover.holdsInlined(new HiveTable(stored))) {
            services.metrics()
                    .counter(Metric.LITERALS, Services.Literal.IGNORED)
                    .mark();
        }
        Caller caller = connection.caller();
        boolean wanted = addedChars < MAX_ADDED_CHARS
                && !services.catalogUsers().contains(caller.user())
                && table.property(SchemaSource.LITERAL_KEY).isEmpty()
                && table.name()
                        .filter(name -> services.policy().get().inlines(name, caller))
                        .isPresent();
        AvroSchema schema = wanted
                ? SchemaSource.urlOf(table).flatMap(services.cache()::serve).orElse(null)
                : null;
        if (schema == null) {
            return struct;
        }
        addedChars += schema.literal().length();
        services.metrics().counter(Metric.LITERALS, Services.Literal.INLINED).mark();
        return struct.withMapEntry(HiveTable.PARAMETERS, SchemaSource.LITERAL_KEY, schema.literal());
    }
}
