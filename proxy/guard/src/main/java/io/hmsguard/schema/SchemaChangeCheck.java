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
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.thrift.protocol.TType;

/** Holds one caller's write of a table against the rules for its schema, and records the verdicts. */
record SchemaChangeCheck(
        Supplier<SchemaPolicy> policy,
        CompatibilityGate gate,
        IncidentTracker incidents,
        Metrics metrics,
        Connection connection) {
    /** Its field in the reply to {@code get_table_req}. */
    private static final int NO_SUCH_OBJECT = 2;

    /** Returns the text of a refusal. */
    Optional<String> refusalOf(WriteCall write) throws IOException {
        TableRef target = write.table().orElseThrow();
        HiveTable next = write.storedTable();
        TableName name = target.name();
        List<SchemaPolicy.Terms> gates = policy.get().gatesFor(name, connection.caller());
        SchemaSource source = SchemaSource.of(next).orElse(null);
        if (gates.isEmpty() || source == null) {
            return Optional.empty();
        }
        boolean transitive = gates.stream()
                .anyMatch(
                        terms -> terms.compatibility() == terms.compatibility().transitive());
        CompatibilityGate.ProposedSchema change;
        try {
            HiveTable stored = write.operation() == WriteOperation.ALTER_TABLE
                    ? new HiveTable(new MetastoreClient(connection.metastore()).table(target))
                    : null;
            change = gate.examine(name, stored, next, source, transitive);
        } catch (MetastoreError e) {
            if (isMissing(target, e)) {
                return Optional.empty(); // the metastore refuses the change in its own words
            }
            change = CompatibilityGate.ProposedSchema.refused(CompatibilityGate.SchemaRefusal.tryAgain(
                    "the metastore did not give the table (" + FailureText.describe(e) + ")"));
        }
        for (SchemaPolicy.Terms terms : gates) {
            CompatibilityGate.SchemaRefusal objection =
                    change.judge(terms.compatibility()).orElse(null);
            Verdict verdict =
                    objection == null ? Verdict.SERVED : terms.observes() ? Verdict.WOULD_REFUSE : Verdict.REFUSED;
            metrics.counter(IncidentMetrics.DECISIONS, terms.label(), verdict).mark();
            if (objection != null) {
                IncidentDetails finding = new IncidentDetails(
                        connection.caller(),
                        name,
                        terms.label(),
                        verdict,
                        objection.cause(),
                        write.method().name(),
                        ListingUnit.PARTITIONS,
                        "schema: " + source.describe(),
                        Count.UNKNOWN,
                        Values.UNLIMITED,
                        List.of(),
                        objection.reason());
                String incident = incidents.report(finding, IncidentTracker.RetryHint.SAME_CALL);
                if (verdict == Verdict.REFUSED) {
                    return Optional.of("hms-guard: refused a schema for %s, by rule \"%s\": %s [incident %s]"
                            .formatted(name, terms.rule(), objection.reason(), incident));
                }
            }
        }
        return Optional.empty();
    }

    /** A metastore that has lost its database says "not found" too, so a listing must agree. */
    private boolean isMissing(TableRef table, MetastoreError error) throws IOException {
        try {
            return error.isDeclared()
                    && error.reply().body().field(NO_SUCH_OBJECT, TType.STRUCT).isPresent()
                    && new CatalogClient(new MetastoreClient(connection.metastore()))
                            .tables(table.database()).stream()
                                    .noneMatch(table.name().table()::equalsIgnoreCase);
        } catch (MetastoreError e) {
            return false;
        }
    }
}
