package io.hmsguard.partition;

import io.hmsguard.config.Caller;
import io.hmsguard.incident.Cause;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.partition.Decision.Action;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.scheduler.Lane;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Takes each listing through the partition limits: it is measured and decided on, then refused or passed on. */
record ListingFilter(
        Connection connection,
        PartitionRules rules,
        PartitionCounts counts,
        ListingMeasurer measurer,
        Lane uncountable,
        StatementFilter statements,
        RetryDetector retries,
        InvalidCalls invalidCalls,
        ListingReporter reporter)
        implements CallFilter {
    @Override
    public boolean wants(HiveMethod method) {
        return method.role() instanceof HiveMethod.ListsPartitions;
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {

        return call instanceof ListingCall listing ? new LimitedListing(listing, next).run() : next.send(call);
    }

    /** The state of one listing while the filter handles it. */
    private final class LimitedListing {
        private final ListingCall listing;
        private final Next next;
        private final Caller caller = connection.caller();
        private final AppliedLimits applied;
        private final PartitionLimits limits;
        private final PartitionCounter counter;
        /** These incidents did not stop the call, so they get its true size from the reply. */
        private final List<String> openIncidents = new ArrayList<>();

        private Lane.Share exclusiveShare = () -> {};

        LimitedListing(ListingCall listing, Next next) {
            this.listing = listing;
            this.next = next;
            this.applied = rules.limitsFor(listing.tableName(), caller);
            this.limits =
                    statements.mayFollowACommit(listing) ? applied.inForce().paced() : applied.inForce();
            this.counter = counts.counterFor(
                    listing.selection(),
                    listing.unit() != ListingUnit.NAMES,
                    counts.probesFor(connection, limits),
                    connection);
        }

        Reply run() throws IOException {
            Measurement measured = measurer.measure(listing, counter, limits);
            Decision decision = decide(limits, measured);
            Optional<Reply> invalid =
                    decision.cause() == null ? Optional.empty() : invalidCalls.errorFor(listing, counter);
            if (invalid.isPresent()) {
                return invalid.get();
            }
            if (decision.cause() == Cause.UNCOUNTABLE && decision.action() == Action.SERVED && !limits.observes()) {
                // An uncountable call may load the whole table, so only one runs at a time. The call ahead may also
                // show that the same expression is over the limit.
                exclusiveShare = uncountable.await(1, connection::clientHasLeft);
                next.closeAfterReply(exclusiveShare);
                if (counts.expressions().lookUp(listing.selection()).exceeds(0)) {
                    measured = measurer.measure(listing, counter, limits);
                    decision = decide(limits, measured);
                }
            }
            if (decision.action() == Action.REFUSED) {
                reporter.recordRefused(listing, caller, applied, measured);
                return refuse(Verdict.REFUSED, Objects.requireNonNull(decision.cause()), measured);
            }
            for (PartitionLimits trial : applied.trials()) {
                Measurement forTrial = measurer.measure(listing, counter, trial);
                note(decide(trial, forTrial), forTrial);
            }
            note(decision, measured);
            return serve(measured, decision.action() == Action.PACED);
        }

        private Decision decide(PartitionLimits rule, Measurement measured) {
            return Decision.of(rule, listing.unit(), measured.sizeToLimit(), measured.basis());
        }

        /** Records a decision that does not stop the call. */
        private void note(Decision decision, Measurement measured) {
            Cause cause = decision.cause();
            Verdict verdict =
                    switch (decision.action()) {
                        case PACED -> Verdict.PACED;
                        case WOULD_REFUSE -> Verdict.WOULD_REFUSE;
                        default ->
                            cause == Cause.PROBE_FAILED || cause == Cause.UNCOUNTABLE
                                    ? Verdict.UNCOUNTABLE
                                    : Verdict.SERVED;
                    };
            if (cause == null || verdict == Verdict.SERVED) {
                reporter.decided(decision.limits().rule(), Verdict.SERVED);
            } else {
                IncidentDetails details = details(decision.limits(), verdict, cause, measured);
                openIncidents.add(reporter.report(details, IncidentTracker.RetryHint.SAME_CALL));
            }
        }

        private IncidentDetails details(PartitionLimits rule, Verdict verdict, Cause cause, Measurement measured) {
            return ListingReporter.details(caller, listing.method(), counter, rule, verdict, cause, measured);
        }

        private Reply refuse(Verdict verdict, Cause cause, Measurement measured) {
            IncidentDetails details = details(limits, verdict, cause, measured);
            boolean newScan = cause == Cause.OVER_BUDGET && !measured.retry();
            String incident = reporter.report(details, retries.hintFor(caller, listing, newScan));
            retries.refused(listing, incident);
            String what = listing.unit() == ListingUnit.NAMES ? "a listing of" : "a scan of";
            return listing.refuse(RefusalText.refusal(what, listing.tableName(), details.reason(), limits, incident));
        }

        private Reply serve(Measurement measured, boolean paced) {
            if (paced) {
                measurer.splits(listing);
            }
            CountedLoad load = new CountedLoad(
                    counter,
                    measured.size(),
                    limits,
                    paced,
                    why -> refuse(Verdict.REFUSED, Cause.PACING_FAILED, measured.withDetail(why)));
            listing.setPartitionLoad(load);
            Reply reply = next.send(listing);
            return reply instanceof Reply.Streamed streamed && reply.outcome() == Outcome.SUCCESS
                    ? streamed.watch(body -> {
                        long rows = listing.replyShape().walk(body, rowWatcher(measured));
                        load.served(rows);
                        counter.served(rows);
                        served(measured, rows);
                    })
                    : reply;
        }

        private ReplyShape.Rows rowWatcher(Measurement measured) {
            if (listing.replyShape().holdsNames()) {
                return measurer.nameWatcher(listing, applied);
            }
            // This happens before the rows are relayed, since the client may be slow to take them, or leave.
            return (reader, type, count) -> {
                if (measured.basis() == Decision.Basis.UNCOUNTABLE && count > limits.maxPartitions()) {
                    counts.expressions().remember(listing.selection(), count);
                }
                exclusiveShare.close();
                reader.skipElements(type, count);
            };
        }

        private void served(Measurement measured, long rows) {
            retries.served(listing);
            measurer.served(listing, applied, rows);
            reporter.recordServed(listing, caller, applied, measured, rows, openIncidents);
        }
    }
}
