package io.hmsguard.schema;

import io.hmsguard.config.Values;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.TableCalls;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.metrics.Metric;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Exchange;
import io.hmsguard.wire.Message;
import java.io.IOException;
import java.util.Optional;

/**
 * Watches the calls that store or drop tables. It takes inlined schemas out of them whatever the policy says, since a
 * client may hold one from an earlier policy, and passes a new schema through the gate.
 */
record SchemaWriteFilter(Services services, Connection connection) implements CallFilter {
    @Override
    public boolean wants(String method) {
        return TableCalls.TABLE_WRITES.containsKey(method)
                || TableCalls.PARTITION_WRITES.containsKey(method)
                || method.equals(TableCalls.ADD_PARTITION_SPECS)
                || (method.startsWith("drop_table") && services.policy().get().isUsed());
    }

    @Override
    public void intercept(Exchange exchange) throws IOException {
        Message call = InlinedSchemaRemover.clean(exchange.request());
        if (call != exchange.request()) {
            services.metrics()
                    .counter(Metric.LITERALS, Services.Literal.STRIPPED)
                    .mark();
        }
        TableCalls.dropped(call)
                .ifPresent(table -> onSuccess(
                        exchange,
                        () -> services.tables()
                                .forget(table.name(), services.ticker().read())));
        TableCalls.TableWrite write = TableCalls.TABLE_WRITES.get(call.header().method());
        TableRef target = write == null || write.kind() == TableCalls.Kind.DRY_RUN
                ? null
                : write.target(call.body()).orElse(null);
        if (write != null && target != null) {
            HiveTable next = new HiveTable(write.table(call.body()));
            warnOfLongLiteral(target.name(), next);
            Optional<String> refusal =
                    new SchemaChangeCheck(services, connection).judge(call.header().method(), write.kind(), target, next);
            if (refusal.isPresent()) {
                exchange.fail(write.refusal().refuse(call.header(), refusal.get()));
                return;
            }
            if (services.policy().get().isUsed()) {
                onSuccess(exchange, () -> stored(write.kind(), target.name(), next));
            }
        }
        exchange.forward(call);
    }

    private static void onSuccess(Exchange exchange, Runnable action) {
        exchange.onOutcome(outcome -> {
            if (outcome == Outcome.SUCCESS) {
                action.run();
            }
        });
    }

    private void warnOfLongLiteral(TableName name, HiveTable table) {
        long limit = services.policy().get().warnLiteralLength();
        table.property(SchemaSource.LITERAL_KEY)
                .filter(literal -> literal.length() > limit)
                .ifPresent(literal -> services.log()
                        .warn(
                                "The schema literal of %s has %s characters. A metastore whose database predates Hive 2.3 cuts it off at 4,000; a URL is safer (schemas.warn-literal-length)"
                                        .formatted(name, Values.format(literal.length()))));
    }

    private void stored(TableCalls.Kind kind, TableName before, HiveTable table) {
        long now = services.ticker().read();
        // A table that leaves out its catalog stays in the one that the call names.
        TableName name = table.name()
                .filter(after -> !after.withoutCatalog().equals(before.withoutCatalog()))
                .orElse(before);
        if (kind == TableCalls.Kind.CREATE) {
            services.tables().forget(name, now);
        } else if (!name.equals(before)) {
            services.tables().renamed(before, name, now);
        }
        // What a client sends as the time of creation is not what the metastore stores.
        HiveTable undated = table.withoutCreateTime();
        String user = connection.caller().user();
        services.tables().saw(undated, now, user);
        SchemaSource.of(table)
                .filter(SchemaSource.Literal.class::isInstance)
                .map(SchemaSource.Literal.class::cast)
                .ifPresent(literal -> {
                    try {
                        services.history()
                                .observe(new SchemaHistory.Observation(
                                        name, 0, literal, AvroSchema.parse(literal.text()), user));
                    } catch (InvalidSchemaException e) {
                        services.log().warn("The schema literal of " + name + " " + e.problem());
                    }
                });
    }
}
