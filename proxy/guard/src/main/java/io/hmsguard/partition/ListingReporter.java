package io.hmsguard.partition;

import io.hmsguard.config.Caller;
import io.hmsguard.incident.Cause;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentMetrics;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.ObservedListing;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metrics.Metrics;
import java.util.List;

/** Tells the incident record and the metrics what was decided about calls that load partitions. */
record ListingReporter(IncidentTracker incidents, Metrics metrics) {
    static IncidentDetails details(
            Caller caller,
            HiveMethod method,
            PartitionCounter counter,
            PartitionLimits limits,
            Verdict verdict,
            Cause cause,
            Measurement measured) {
        ListingUnit unit =
                method.role() instanceof HiveMethod.ListsPartitions lists ? lists.unit() : ListingUnit.PARTITIONS;
        Selection selection = counter.selection();
        String reason = RefusalText.reason(cause, unit, limits, counter.keys(), measured.detail());
        return new IncidentDetails(
                caller,
                selection.table().name(),
                limits.rule(),
                verdict,
                cause,
                method.name(),
                unit,
                selection.selector().describe(),
                measured.sizeToLimit(),
                limits.limitOn(unit),
                counter.keys(),
                verdict == Verdict.PACED
                        ? reason
                        : reason + RefusalText.adviceOnWholeTable(cause, method.name(), selection.selector()));
    }

    /** Returns the incident's id. */
    String report(IncidentDetails details, IncidentTracker.RetryHint hint) {
        decided(details.rule(), details.verdict());
        return incidents.report(details, hint);
    }

    void decided(String rule, Verdict verdict) {
        metrics.counter(IncidentMetrics.DECISIONS, rule, verdict).mark();
    }

    void recordRefused(ListingCall listing, Caller caller, AppliedLimits applied, Measurement measured) {
        saw(observed(listing, caller, false, measured.sizeToLimit(), measured), 0, applied);
    }

    /** Records the listing at its true size, and gives that size to the incidents that it caused. */
    void recordServed(
            ListingCall listing,
            Caller caller,
            AppliedLimits applied,
            Measurement measured,
            long replyRows,
            List<String> caused) {
        long rows = listing.unit() == ListingUnit.STATISTICS ? measured.size().atMost() : replyRows;
        Count size = Count.exactly(rows);
        Count query = measured.query();
        if (query != null) {
            long unmatched = query.isExact() ? Math.max(0, measured.size().atMost() - rows) : 0;
            size = new Count(Math.max(rows, query.atLeast() - unmatched), Math.max(rows, query.atMost() - unmatched));
        }
        if (listing.unit() == ListingUnit.PARTITIONS) {
            metrics.counter(PartitionMetrics.PARTITIONS_SERVED).mark(rows);
        }
        saw(observed(listing, caller, true, size, measured), rows, applied);
        for (String incident : caused) {
            incidents.measured(incident, size);
        }
    }

    private static ObservedListing observed(
            ListingCall listing, Caller caller, boolean served, Count size, Measurement measured) {
        boolean uncountable = measured.basis() == Decision.Basis.UNCOUNTABLE;
        return new ObservedListing(caller, listing.tableName(), listing.unit(), served, size, uncountable);
    }

    private void saw(ObservedListing listing, long rows, AppliedLimits applied) {
        incidents.saw(listing, rows, applied.all().map(PartitionLimits::rule).toList());
    }
}
