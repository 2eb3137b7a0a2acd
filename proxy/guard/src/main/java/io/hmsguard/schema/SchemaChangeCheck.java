package io.hmsguard.schema;

import io.hmsguard.config.Values;
import io.hmsguard.files.FailureText;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentMetrics;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.metastore.WriteCall;
import io.hmsguard.metastore.WriteOperation;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.Connection;
import io.hmsguard.schema.CompatibilityGate.ProposedSchema;
import io.hmsguard.schema.CompatibilityGate.SchemaRefusal;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.thrift.protocol.TType;

/** Checks one caller's CREATE or ALTER TABLE against the schema rules, and records the verdicts. */
record SchemaChangeCheck(
        Supplier<SchemaPolicy> policy,
        CompatibilityGate gate,
        IncidentTracker incidents,
        Metrics metrics,
        Connection connection) {
    /** The reply to {@code get_table_req} carries {@code NoSuchObjectException} in this field. */
    private static final int NO_SUCH_OBJECT = 2;

    /** Returns the text of a refusal. */
    Optional<String> refusalOf(WriteCall write) throws IOException {
        TableRef target = write.table().orElseThrow();
        HiveTable next = write.storedTable();
        TableName name = target.name();
        var rules = policy.get().gatesFor(name, connection.caller());
        if (rules.isEmpty() || !next.serde().equals(SchemaSource.SERDE)) {
            return Optional.empty();
        }
        boolean transitive = rules.stream()
                .anyMatch(rule -> rule.compatibility() == rule.compatibility().transitive());
        ProposedSchema change;
        try {
            HiveTable stored = write.operation() == WriteOperation.ALTER_TABLE
                    ? new HiveTable(new MetastoreClient(connection.metastore()).table(target))
                    : null;
            change = gate.examine(name, stored, next, transitive);
        } catch (MetastoreError e) {
            if (isMissing(target, e)) {
                return Optional.empty(); // The metastore refuses the change in its own words.
            }
            change = ProposedSchema.refused(
                    SchemaRefusal.tryAgain("the metastore did not give the table (" + FailureText.describe(e) + ")"));
        }
        for (var rule : rules) {
            SchemaRefusal refusal = change.refusalUnder(rule.compatibility()).orElse(null);
            Verdict verdict =
                    refusal == null ? Verdict.SERVED : rule.observes() ? Verdict.WOULD_REFUSE : Verdict.REFUSED;
            metrics.counter(IncidentMetrics.DECISIONS, rule.label(), verdict).mark();
            if (refusal != null) {
                IncidentDetails details = new IncidentDetails(
                        connection.caller(),
                        name,
                        rule.label(),
                        verdict,
                        refusal.cause(),
                        write.method().name(),
                        ListingUnit.PARTITIONS,
                        "schema: "
                                + SchemaSource.of(next)
                                        .map(SchemaSource::describe)
                                        .orElse("only columns"),
                        Count.UNKNOWN,
                        Values.UNLIMITED,
                        List.of(),
                        refusal.reason());
                String incident = incidents.report(details, IncidentTracker.RetryHint.SAME_CALL);
                if (verdict == Verdict.REFUSED) {
                    return Optional.of("hms-guard: refused a schema for %s, by rule \"%s\": %s [incident %s]"
                            .formatted(name, rule.rule(), refusal.reason(), incident));
                }
            }
        }
        return Optional.empty();
    }

    /** A metastore that has lost its database says "not found" and lists nothing, so only a listing of others is proof. */
    private boolean isMissing(TableRef table, MetastoreError error) throws IOException {
        if (!error.isDeclared()
                || error.reply().body().field(NO_SUCH_OBJECT, TType.STRUCT).isEmpty()) {
            return false;
        }
        MetastoreClient metastore = new MetastoreClient(connection.metastore());
        try {
            List<String> listed = new CatalogClient(metastore).tables(table.database());
            return !listed.isEmpty() && listed.stream().noneMatch(table.name().table()::equalsIgnoreCase);
        } catch (MetastoreError e) {
            return false;
        }
    }
}
