package io.hmsguard.override;

import com.google.common.collect.Streams;
import io.hmsguard.config.Caller;
import io.hmsguard.incident.Cause;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentMetrics;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.metastore.WriteTarget;
import io.hmsguard.metastore.WriteTargets;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.policy.RuleMatch;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.wire.Struct;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Refuses the calls that a block matches. It looks at each call anew, so a block reaches open connections. */
record BlockFilter(LiveOverrides overrides, IncidentTracker incidents, Metrics metrics, Connection connection)
        implements CallFilter {
    static final String RULE = "override:block";

    @Override
    public boolean wants(HiveMethod method) {
        List<TimedOverride> inForce = overrides.inForce();
        return !inForce.isEmpty()
                && isBlockable(method)
                && blocksOfCaller(inForce).findAny().isPresent();
    }

    /** A blocked caller must be able to finish its transactions and release its locks, but takes no new ones. */
    private static boolean isBlockable(HiveMethod method) {
        return !method.neverWaits() || method.is("lock");
    }

    private Stream<TimedOverride> blocksOfCaller(List<TimedOverride> inForce) {
        Caller caller = connection.caller();
        return inForce.stream()
                .filter(override -> override.blocks() && override.scope().includes(caller));
    }

    @Override
    public Reply onCall(Call call, Next next) {
        for (TimedOverride block : blocksOfCaller(overrides.inForce()).toList()) {
            // All calls of a blocked caller share one incident, whatever their tables.
            Optional<TableName> table = block.scope().table().isEmpty()
                    ? Optional.of(TableName.NONE)
                    : blockedTable(call, block.scope().match());
            if (table.isPresent()) {
                return refuse(call, block, table.get());
            }
        }
        return next.send(call);
    }

    private static Optional<TableName> blockedTable(Call call, RuleMatch match) {
        List<WriteTarget> targets = WriteTargets.of(call);
        if (targets.stream()
                .anyMatch(target -> target.isDatabase()
                        && target.harm() == WriteTarget.Harm.DROP
                        && match.coversSomeTableOf(target.name().database()))) {
            return Optional.of(TableName.NONE);
        }
        return Streams.concat(
                        call.table().map(TableRef::name).stream(),
                        targets.stream().map(WriteTarget::name),
                        tablesByName(call))
                .filter(table -> !table.table().isEmpty() && match.covers(table))
                .findFirst();
    }

    private static Stream<TableName> tablesByName(Call call) {
        if (!call.method().name().startsWith("get_table_objects_by_name")) {
            return Stream.empty();
        }
        Struct fields = call.method().name().endsWith("_req") ? call.arguments().struct(1) : call.arguments();
        String database = fields.string(1).orElse("");
        return fields.strings(2).map(table -> new TableRef(database, table).name());
    }

    private Reply refuse(Call call, TimedOverride block, TableName table) {
        String reason = "an admin has blocked " + block.scope().describe() + " until "
                + block.expires().truncatedTo(ChronoUnit.SECONDS) + ". Reason: " + block.reason();
        metrics.counter(IncidentMetrics.DECISIONS, RULE, Verdict.REFUSED).mark();
        String incident = incidents.report(
                IncidentDetails.withoutSize(
                        connection.caller(),
                        table,
                        RULE,
                        Verdict.REFUSED,
                        Cause.BLOCKED,
                        call.method().name(),
                        "calls under override " + block.id(),
                        reason),
                IncidentTracker.RetryHint.SAME_CALL);
        return call.refuse(
                "hms-guard: refused " + call.method().name() + ": " + reason + " [incident " + incident + "]");
    }
}
