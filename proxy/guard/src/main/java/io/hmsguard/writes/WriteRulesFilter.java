package io.hmsguard.writes;

import io.hmsguard.config.Caller;
import io.hmsguard.config.Values;
import io.hmsguard.incident.Cause;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentMetrics;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.metastore.WriteTarget;
import io.hmsguard.metastore.WriteTargets;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.wire.Struct;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Refuses the writes that the policy denies. */
record WriteRulesFilter(
        Supplier<WritesPolicy> policy, IncidentTracker incidents, Metrics metrics, Connection connection)
        implements CallFilter {
    /** A rule's objection to a call. The text follows the name of the call's table or database in a refusal. */
    private record Objection(WritesPolicy.Protections rule, String text) {}

    @Override
    public boolean wants(HiveMethod method) {
        if (!WriteTargets.mayHaveAny(method)) {
            return false;
        }
        WritesPolicy current = policy.get();
        return !current.rules().isEmpty() && (method.changesTables() || current.deniesAllWritesSomewhere());
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {
        WritesPolicy current = policy.get();
        Caller caller = connection.caller();
        for (WriteTarget target : WriteTargets.of(call)) {
            for (Objection objection : objections(current, call, target, caller)) {
                String incident = report(call, target, objection, caller);
                if (!objection.rule.observes()) {
                    return call.refuse("hms-guard: refused " + describe(target) + ": " + reason(objection)
                            + " [incident " + incident + "]");
                }
            }
        }
        return next.send(call);
    }

    /** Returns one objection for each rule that has any, those of observed rules first. */
    private List<Objection> objections(WritesPolicy current, Call call, WriteTarget target, Caller caller)
            throws IOException {
        Map<String, Objection> byRule = new LinkedHashMap<>();
        current.denying(target, caller).forEach(rule -> byRule.put(rule.rule(), protects(rule, "it")));
        boolean denied = byRule.values().stream().anyMatch(objection -> !objection.rule.observes());
        if (!denied && target.isDatabase() && target.harm() == WriteTarget.Harm.DROP) {
            objectionsOfTables(current, call, target.name(), caller)
                    .forEach(objection -> byRule.putIfAbsent(objection.rule.rule(), objection));
        }
        return byRule.values().stream()
                .sorted(Comparator.comparing(objection -> !objection.rule.observes()))
                .toList();
    }

    /** One call can drop a database with all its tables, so each of them is judged. */
    private List<Objection> objectionsOfTables(WritesPolicy current, Call call, TableName database, Caller caller)
            throws IOException {
        List<WritesPolicy.Protections> guarding = current.guardingTablesOf(database.database(), caller);
        if (guarding.isEmpty()) {
            return List.of();
        }
        try {
            return new CatalogClient(new MetastoreClient(connection.metastore()))
                    .tables(asWritten(call)).stream()
                            .map(table -> new TableName(database.catalog(), database.database(), table))
                            .flatMap(table ->
                                    current.denying(new WriteTarget(table, WriteTarget.Harm.DROP), caller).stream()
                                            .map(rule -> protects(rule, "its table " + table)))
                            .toList();
        } catch (MetastoreError e) {
            return guarding.stream()
                    .map(rule -> new Objection(
                            rule,
                            "rule " + Values.quote(rule.rule())
                                    + " may protect some of its tables, and the metastore did not list them ("
                                    + e.getMessage() + "). Try again."))
                    .toList();
        }
    }

    /** Keeps a catalog that the call names, since the metastore's default catalog may be another than "hive". */
    private static String asWritten(Call drop) {
        Struct request = drop.arguments().struct(1);
        String name = drop.arguments().string(1).or(() -> request.string(1)).orElse("");
        return request.string(2)
                .map(catalog -> TableRef.inCatalog(catalog, name, "").database())
                .orElse(name);
    }

    private static Objection protects(WritesPolicy.Protections rule, String what) {
        return new Objection(
                rule, "rule " + Values.quote(rule.rule()) + " protects " + what + " (deny: " + rule.denyText() + ").");
    }

    private static String reason(Objection objection) {
        String message = objection.rule.message();
        return objection.text + " " + (message.isEmpty() ? "If this is intended, ask the guard's admin." : message);
    }

    private static String describe(WriteTarget target) {
        String verb =
                switch (target.harm()) {
                    case DROP -> "to drop ";
                    case TRUNCATE -> "to truncate ";
                    case RENAME -> "a rename on ";
                    case DROP_PARTITIONS -> "to drop partitions of ";
                    case OTHER -> "a write to ";
                };
        return verb
                + (target.isDatabase() ? "the database " : "")
                + (target.label().isEmpty() ? "the metastore" : target.label());
    }

    private String report(Call call, WriteTarget target, Objection objection, Caller caller) {
        Verdict verdict = objection.rule.observes() ? Verdict.WOULD_REFUSE : Verdict.REFUSED;
        metrics.counter(IncidentMetrics.DECISIONS, objection.rule.label(), verdict)
                .mark();
        return incidents.report(
                IncidentDetails.withoutSize(
                        caller,
                        target.isDatabase() ? TableName.NONE : target.name(),
                        objection.rule.label(),
                        verdict,
                        Cause.WRITE_DENIED,
                        call.method().name(),
                        describe(target),
                        reason(objection)),
                IncidentTracker.RetryHint.SAME_CALL);
    }
}
