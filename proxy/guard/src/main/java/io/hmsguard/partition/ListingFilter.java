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
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.partition.Decision.Action;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.UpstreamScheduler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Takes each listing through the partition limits: it is measured and decided on, then refused, paced or served. */
record ListingFilter(
        Connection connection,
        PartitionRules rules,
        PartitionCounts counts,
        ListingMeasurer measurer,
        SpoolSpace spools,
        LoadAdmission admission,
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
        admission.callArrives();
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

        private UpstreamScheduler.Share exclusiveShare = () -> {};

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
                exclusiveShare = admission.awaitExclusiveShare();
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
            Optional<Reply> paced = decision.action() == Action.PACED ? pace(measured) : Optional.empty();
            return paced.isPresent() ? paced.get() : admit(measured);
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

        /** Returns empty if the listing cannot be split, and so must run whole. */
        private Optional<Reply> pace(Measurement measured) throws IOException {
            measurer.splits(listing);
            PacedListing paced = new PacedListing(
                    listing, limits.maxPartitions(), new MetastoreClient(connection.metastore()), admission, spools);
            next.closeAfterReply(paced);
            try {
                if (!paced.fetch()) {
                    paced.close();
                    return Optional.empty();
                }
            } catch (MetastoreError | SpoolSpace.SpoolException | PacedListing.TableKeepsChanging e) {
                paced.close();
                return Optional.of(refuse(
                        Verdict.REFUSED, Cause.PACING_FAILED, measured.withDetail(String.valueOf(e.getMessage()))));
            }
            served(measured, paced.partitions());
            return Optional.of(paced.reply());
        }

        private Reply admit(Measurement measured) throws IOException {
            if (listing.unit() == ListingUnit.PARTITIONS) {
                Optional<UpstreamScheduler.Share> share = admission.admit(counter, measured.size(), limits);
                if (share.isEmpty()) {
                    return invalidCalls
                            .errorFor(listing, counter)
                            .orElseGet(() -> refuse(Verdict.BUSY, Cause.BUSY, Measurement.counted(measured.size())));
                }
                // The share lasts until the reply has been read, since the metastore does not stop when a client
                // leaves.
                next.closeAfterReply(share.get());
            }
            Reply reply = next.send(listing);
            return reply instanceof Reply.Streamed streamed && reply.outcome() == Outcome.SUCCESS
                    ? streamed.watch(
                            body -> served(measured, listing.replyShape().walk(body, rowWatcher(measured))))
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
