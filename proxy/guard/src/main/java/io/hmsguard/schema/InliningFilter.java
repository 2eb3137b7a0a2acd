package io.hmsguard.schema;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.Reply;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.wire.Struct;
import java.util.List;
import org.apache.thrift.protocol.TType;

/** Learns from table replies which URLs are in use, and inlines their schemas. */
final class InliningFilter implements CallFilter {
    /** Past this much added to one reply, further tables pass as they are. */
    private static final int MAX_ADDED_CHARS = 4 << 20;

    private static final int PROJECTION = 7;

    private final Services services;
    private final Connection connection;
    private int addedChars;

    InliningFilter(Services services, Connection connection) {
        this.services = services;
        this.connection = connection;
    }

    @Override
    public boolean wants(HiveMethod method) {
        return method.role() instanceof HiveMethod.ReadsTables && services.hasRoots();
    }

    @Override
    public Reply onCall(Call call, Next next) {
        if (call.method().is("get_table_objects_by_name_req")
                && call.arguments().struct(1).field(PROJECTION, TType.STRUCT).isPresent()) {
            return next.send(call); // the fields left out may hold the user's own literal
        }
        List<Integer> path = ((HiveMethod.ReadsTables) call.method().role()).path();
        long askedAt = services.ticker().read();
        addedChars = 0;
        return next.send(call).whenWhole(reply -> {
            // This is a pass of its own, so that the files of many tables are read side by side.
            reply.body().structsAt(path).forEach(table -> services.tables().saw(new HiveTable(table), askedAt, ""));
            return reply.edit(result -> result.editAt(path, this::inline));
        });
    }

    /** A table parameter, because partitions copy their table's SerDe parameters and would keep the schema. */
    private Struct inline(Struct stored) {
        HiveTable table = InlinedSchemaRemover.withoutInlined(new HiveTable(stored));
        Struct struct = table.struct();
        if (InlinedSchemaRemover.holdsInlined(new HiveTable(stored))) {
            services.metrics()
                    .counter(SchemaMetrics.LITERALS, Services.Literal.IGNORED)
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
        services.metrics()
                .counter(SchemaMetrics.LITERALS, Services.Literal.INLINED)
                .mark();
        return struct.withMapEntry(HiveTable.PARAMETERS, SchemaSource.LITERAL_KEY, schema.literal());
    }
}
