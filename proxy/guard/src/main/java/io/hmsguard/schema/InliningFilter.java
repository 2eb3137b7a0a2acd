package io.hmsguard.schema;

import com.google.common.base.Ticker;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.wire.Struct;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.thrift.protocol.TType;

/** Learns from table replies which URLs are in use, and inlines their schemas. */
record InliningFilter(
        Supplier<SchemaPolicy> policy,
        Set<String> catalogUsers,
        SchemaCache cache,
        TrackedTables tables,
        Metrics metrics,
        Ticker ticker,
        Connection connection)
        implements CallFilter {
    /** Once this much is added to one reply, its remaining tables pass unchanged. */
    private static final int MAX_ADDED_CHARS = 4 << 20;

    private static final int PROJECTION = 7;

    @Override
    public boolean wants(HiveMethod method) {
        return method.role() instanceof HiveMethod.ReadsTables && cache.hasRoots();
    }

    @Override
    public Reply onCall(Call call, Next next) {
        if (call.method().is("get_table_objects_by_name_req")
                && call.arguments().struct(1).field(PROJECTION, TType.STRUCT).isPresent()) {
            return next.send(call); // The fields left out may hold the user's own literal.
        }
        List<Integer> path = ((HiveMethod.ReadsTables) call.method().role()).path();
        long askedAt = ticker.read();
        return next.send(call).whenWhole(reply -> {
            // This is a pass of its own, so that the files of many tables are read side by side.
            reply.body().structsAt(path).forEach(table -> tables.track(new HiveTable(table), askedAt, ""));
            AtomicInteger addedChars = new AtomicInteger();
            return reply.edit(result -> result.editAt(path, table -> inline(table, addedChars)));
        });
    }

    /** Adds the literal as a table parameter, because partitions copy the SerDe's parameters and would keep it. */
    private Struct inline(Struct stored, AtomicInteger addedChars) {
        HiveTable table = InlinedSchemaRemover.withoutInlined(new HiveTable(stored));
        Struct struct = table.struct();
        if (InlinedSchemaRemover.holdsInlined(new HiveTable(stored))) {
            metrics.counter(SchemaMetrics.LITERALS, SchemaMetrics.LiteralAction.IGNORED)
                    .mark();
        }
        Caller caller = connection.caller();
        boolean wanted = addedChars.get() < MAX_ADDED_CHARS
                && !catalogUsers.contains(caller.user())
                && table.property(SchemaSource.LITERAL_KEY).isEmpty()
                && table.name()
                        .filter(name -> policy.get().inlines(name, caller))
                        .isPresent();
        AvroSchema schema =
                wanted ? SchemaSource.urlOf(table).flatMap(cache::serve).orElse(null) : null;
        if (schema == null) {
            return struct;
        }
        addedChars.addAndGet(schema.literal().length());
        metrics.counter(SchemaMetrics.LITERALS, SchemaMetrics.LiteralAction.INLINED)
                .mark();
        return struct.withMapEntry(HiveTable.PARAMETERS, SchemaSource.LITERAL_KEY, schema.literal());
    }
}
