package io.hmsguard.schema;

import com.google.common.base.Ticker;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.metastore.WriteCall;
import io.hmsguard.metastore.WriteOperation;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Watches the calls that store or drop tables. It takes inlined schemas out of them whatever the policy says, since a
 * client may hold one from an earlier policy, and passes a new schema through the gate.
 */
record SchemaWriteFilter(
        Supplier<SchemaPolicy> policy,
        SchemaChangeCheck check,
        TrackedTables tables,
        Metrics metrics,
        Ticker ticker,
        ThrottledLog log,
        Connection connection)
        implements CallFilter {
    @Override
    public boolean wants(HiveMethod method) {
        return method.role() instanceof HiveMethod.Writes writes
                && (!writes.stored().isEmpty()
                        || (writes.operation() == WriteOperation.DROP_TABLE
                                && policy.get().isUsed()));
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {
        WriteCall write = InlinedSchemaRemover.clean((WriteCall) call);
        if (write != call) {
            metrics.counter(SchemaMetrics.LITERALS, SchemaMetrics.LiteralAction.STRIPPED)
                    .mark();
        }
        WriteOperation operation = write.operation();
        TableName table = write.table().map(TableRef::name).orElse(null);
        boolean storesTable = operation == WriteOperation.CREATE_TABLE || operation == WriteOperation.ALTER_TABLE;
        if (table != null && storesTable) {
            warnOfLongLiteral(table, write.storedTable());
            Optional<String> refusal = check.refusalOf(write);
            if (refusal.isPresent()) {
                return write.refuse(refusal.get());
            }
        }
        Reply reply = next.send(write);
        if (table != null && reply.outcome() == Outcome.SUCCESS && policy.get().isUsed()) {
            if (storesTable) {
                stored(operation, table, write.storedTable());
            } else if (operation == WriteOperation.DROP_TABLE) {
                tables.forget(table, ticker.read());
            }
        }
        return reply;
    }

    private void warnOfLongLiteral(TableName name, HiveTable table) {
        long limit = policy.get().warnLiteralLength();
        table.property(SchemaSource.LITERAL_KEY)
                .filter(literal -> literal.length() > limit)
                .ifPresent(literal -> log.warn(
                        "The schema literal of %s has %s characters. A metastore whose database predates Hive 2.3 cuts it off at 4,000; a URL is safer (schemas.warn-literal-length)"
                                .formatted(name, Values.format(literal.length()))));
    }

    private void stored(WriteOperation operation, TableName before, HiveTable table) {
        long now = ticker.read();
        // A table that leaves out its catalog stays in the one that the call names.
        TableName name = table.name()
                .filter(after -> !after.withoutCatalog().equals(before.withoutCatalog()))
                .orElse(before);
        if (operation == WriteOperation.CREATE_TABLE) {
            tables.forget(name, now);
        } else if (!name.equals(before)) {
            tables.renamed(before, name, now);
        }
        // The metastore ignores the creation time that a client sends.
        tables.stored(name, table.withoutCreateTime(), now, connection.caller().user());
    }
}
