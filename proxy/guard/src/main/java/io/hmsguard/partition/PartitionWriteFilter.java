package io.hmsguard.partition;

import io.hmsguard.incident.Cause;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.WriteCall;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.UpstreamScheduler;
import java.io.IOException;
import java.util.Optional;

/** Updates the cached counts after writes, and holds DDL that loads many partitions to {@code max-in-flight}. */
record PartitionWriteFilter(
        Connection connection,
        PartitionRules rules,
        PartitionCounts counts,
        LoadAdmission admission,
        InvalidCalls invalidCalls,
        ListingReporter reporter)
        implements CallFilter {
    @Override
    public boolean wants(HiveMethod method) {
        return method.changesTables();
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {
        WriteCall write = (WriteCall) call;
        Optional<Selection> most = write.load();
        Optional<Reply> refusal = most.isPresent() ? admit(write, most.get(), next) : Optional.empty();
        if (refusal.isPresent()) {
            return refusal.get();
        }
        Reply reply = next.send(call);
        counts.apply(write);
        return reply;
    }

    /** Returns a refusal if there is no room for what the write loads. */
    private Optional<Reply> admit(WriteCall write, Selection most, Next next) throws IOException {
        TableName table = most.table().name();
        PartitionLimits limits = rules.limitsFor(table, connection.caller()).inForce();
        Selection load = write.loadDependsOnTable() ? exactLoad(write, limits).orElse(null) : most;
        if (load == null) {
            return Optional.empty();
        }
        admission.callArrives();
        PartitionCounter counter = counts.counterFor(load, true, counts.probesFor(connection, limits), connection);
        Optional<UpstreamScheduler.Share> share = admission.admit(counter, Count.atMost(load.atMost()), limits);
        share.ifPresent(next::closeAfterReply);
        if (share.isPresent() || invalidCalls.lacks(write.method(), counter)) {
            return Optional.empty();
        }
        IncidentDetails details = ListingReporter.details(
                connection.caller(),
                write.method(),
                counter,
                limits,
                Verdict.BUSY,
                Cause.BUSY,
                Measurement.counted(Count.UNKNOWN));
        String incident = reporter.report(details, IncidentTracker.RetryHint.SAME_CALL);
        return Optional.of(write.refuse(RefusalText.refusal("a change to", table, details.reason(), limits, incident)));
    }

    private Optional<Selection> exactLoad(WriteCall write, PartitionLimits limits) throws IOException {
        try {
            return counts.probesFor(connection, limits).run(write::loadOn);
        } catch (SizeUnknownException unknown) {
            return unknown.reason() == Decision.Basis.PROBE_FAILED ? write.load() : Optional.empty();
        }
    }
}
