package io.hmsguard.load;

import com.codahale.metrics.Timer;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.hmsguard.config.Caller;
import io.hmsguard.config.Values;
import io.hmsguard.incident.Cause;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentMetrics;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.Connection;
import io.hmsguard.scheduler.BusyException;
import io.hmsguard.scheduler.UpstreamScheduler;
import io.hmsguard.scheduler.WaitReason;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Turns waiting, splitting and refusals for load into incidents, metrics and the text that a client gets. */
final class LoadReporter {
    /** Brief waits are normal, so only a caller that has had calls waiting for this long on end makes an incident. */
    private static final long NOTICED_NANOS = Duration.ofSeconds(1).toNanos();

    private static final long LONGEST_GAP_NANOS = Duration.ofMillis(250).toNanos();

    /** Clients choose their user names, so only this many become labels. */
    private static final int MAX_USER_LABELS = 100;

    private static final String OTHER_USERS = "(other)";
    private static final int HOLDERS_NAMED = 3;

    private record WaitSpan(long from, long to) {
        WaitSpan followedBy(WaitSpan next) {
            return next.from - to > LONGEST_GAP_NANOS
                    ? next
                    : new WaitSpan(Math.min(from, next.from), Math.max(to, next.to));
        }
    }

    private final IncidentTracker incidents;
    private final UpstreamScheduler scheduler;
    private final Metrics metrics;
    private final Map<WaitReason, Timer> waits = new EnumMap<>(WaitReason.class);
    private final Set<String> labelledUsers = ConcurrentHashMap.newKeySet();
    private final Cache<Caller, WaitSpan> spans =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    LoadReporter(IncidentTracker incidents, UpstreamScheduler scheduler, Metrics metrics) {
        this.incidents = incidents;
        this.scheduler = scheduler;
        this.metrics = metrics;
        for (WaitReason reason : WaitReason.values()) {
            waits.put(reason, metrics.timer(LoadMetrics.WAIT_SECONDS, reason));
        }
        metrics.counter(LoadMetrics.CALLS_HELD_BACK, OTHER_USERS, WaitReason.SEATS, Verdict.HELD_BACK);
        metrics.counter(LoadMetrics.READS_SPLIT);
    }

    void waited(Caller caller, HiveMethod method, LoadRule rule, WaitReason reason, long from, long to) {
        boolean onlyObserved = rule.observes() && reason != WaitReason.PARTITIONS;
        if (!onlyObserved) {
            Objects.requireNonNull(waits.get(reason)).update(to - from, TimeUnit.NANOSECONDS);
        }
        WaitSpan span =
                Objects.requireNonNull(spans.asMap().merge(caller, new WaitSpan(from, to), WaitSpan::followedBy));
        if (span.to - span.from >= NOTICED_NANOS) {
            Verdict verdict = onlyObserved ? Verdict.WOULD_HOLD_BACK : Verdict.HELD_BACK;
            count(caller, reason, verdict);
            report(
                    caller,
                    TableName.NONE,
                    method,
                    rule,
                    verdict,
                    reason == WaitReason.RATE ? Cause.OVER_RATE : Cause.BUSY,
                    "",
                    describe(reason, rule) + ".");
        }
    }

    private static String describe(WaitReason reason, LoadRule rule) {
        return switch (reason) {
            case SEATS -> "the metastore is busy with as many calls as it serves without slowing";
            case BYTES -> "the metastore is busy building other large replies (load.max-bytes-in-flight)";
            case PARTITIONS -> "the metastore is busy loading other callers' partitions (partitions.max-in-flight)";
            case RATE ->
                "the user makes more than " + Values.format(rule.maxRate()) + " calls a second, " + rule.origin();
        };
    }

    /** Turns a wait that ran out, of the call or of a probe for it, into a refusal. The call was never sent. */
    Reply refusedIfBusy(Reply reply, Call call, Connection connection, LoadPolicy policy) {
        if (!(reply instanceof Reply.Lost lost && lost.cause() instanceof BusyException busy)) {
            return reply;
        }
        LoadRule rule = policy.ruleFor(call, connection);
        count(connection.caller(), busy.reason(), Verdict.BUSY);
        String reason = "%s, and the call has waited %s. %sTry again later."
                .formatted(describe(busy.reason(), rule), Values.format(policy.maxWait()), holders());
        return refuse(call, connection.caller(), rule, Verdict.BUSY, Cause.BUSY, reason);
    }

    private String holders() {
        List<String> holders = scheduler.callers().stream()
                .filter(load -> load.running() > 0)
                .limit(HOLDERS_NAMED)
                .map(load -> "%s at %s (%d running, %d waiting)"
                        .formatted(load.caller().user(), load.caller().addressText(), load.running(), load.waiting()))
                .toList();
        return holders.isEmpty() ? "" : "It is held by " + String.join(", ", holders) + ". ";
    }

    Reply tooManyCalls(Call call, Caller caller, LoadRule rule, Duration maxWait) {
        count(caller, WaitReason.RATE, Verdict.BUSY);
        String reason = "%s, and the call would wait more than %s. Make fewer calls at once."
                .formatted(describe(WaitReason.RATE, rule), Values.format(maxWait));
        return refuse(call, caller, rule, Verdict.BUSY, Cause.OVER_RATE, reason);
    }

    /** Records it also for an observed rule, whose caller then drops the refusal. */
    Reply tooManyConnections(Call call, Caller caller, LoadRule rule) {
        Verdict verdict = rule.observes() ? Verdict.WOULD_REFUSE : Verdict.REFUSED;
        count(caller, "connections", verdict);
        String reason = "the user has %s connections open already, %s. Close some, or use a smaller pool."
                .formatted(Values.format(rule.maxConnections()), rule.origin());
        return refuse(call, caller, rule, verdict, Cause.OVER_CONNECTIONS, reason);
    }

    Reply splitFailed(Call call, Caller caller, LoadRule rule, String why) {
        String reason = "its reply is too large to build at once, and could not be fetched in batches: " + why
                + ". Try again, or read less.";
        return refuse(call, caller, rule, Verdict.REFUSED, Cause.LARGE_REPLY, reason);
    }

    void readWasSplit() {
        metrics.counter(LoadMetrics.READS_SPLIT).mark();
    }

    void largeRead(Call call, Caller caller, LoadRule rule, long bytes) {
        report(
                caller,
                LoadPolicy.tableOf(call),
                call.method(),
                rule,
                rule.observes() ? Verdict.WOULD_HOLD_BACK : Verdict.PACED,
                Cause.LARGE_REPLY,
                call instanceof ListingCall listing
                        ? listing.selector().describe()
                        : call.method().name(),
                "its reply takes about " + Values.formatBytes(bytes)
                        + " of the metastore's memory, which is over half of load.max-bytes-in-flight.");
    }

    private Reply refuse(Call call, Caller caller, LoadRule rule, Verdict verdict, Cause cause, String reason) {
        TableName table = LoadPolicy.tableOf(call);
        metrics.counter(IncidentMetrics.DECISIONS, rule.name(), verdict).mark();
        // A job that is over its limits is one incident, whatever tables it asks for.
        TableName recorded = cause == Cause.OVER_RATE || cause == Cause.OVER_CONNECTIONS ? TableName.NONE : table;
        String incident = report(caller, recorded, call.method(), rule, verdict, cause, "", reason);
        String what = table.equals(TableName.NONE)
                ? call.method().name()
                : (call.method().isWrite() ? "a change to " : "a read of ") + table;
        return call.refuse("hms-guard: refused " + what + ": " + reason + " [incident " + incident + "]");
    }

    private String report(
            Caller caller,
            TableName table,
            HiveMethod method,
            LoadRule rule,
            Verdict verdict,
            Cause cause,
            String selection,
            String reason) {
        return incidents.report(
                IncidentDetails.withoutSize(
                        caller, table, rule.name(), verdict, cause, method.name(), selection, reason),
                IncidentTracker.RetryHint.SAME_CALL);
    }

    private void count(Caller caller, Object reason, Verdict verdict) {
        if (labelledUsers.size() < MAX_USER_LABELS) {
            labelledUsers.add(caller.user());
        }
        String user = labelledUsers.contains(caller.user()) ? caller.user() : OTHER_USERS;
        metrics.counter(LoadMetrics.CALLS_HELD_BACK, user, reason, verdict).mark();
    }
}
