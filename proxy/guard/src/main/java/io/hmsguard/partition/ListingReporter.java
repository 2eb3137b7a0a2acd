package io.hmsguard.partition;

import io.hmsguard.config.Caller;
import io.hmsguard.incident.Cause;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.ObservedListing;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingMethod.Unit;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.policy.PartitionLimits;
import io.hmsguard.policy.Policy;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Tells the incident record and the metrics what was decided about one call. */
final class ListingReporter {
    private final IncidentTracker incidents;
    private final Metrics metrics;
    private final Caller caller;
    private final String method;
    private final Unit unit;
    private final Selection selection;
    private final PartitionCounter counter;

    ListingReporter(Services services, Caller caller, String method, Unit unit, Selection selection, PartitionCounter counter) {
        this.incidents = services.incidents();
        this.metrics = services.metrics();
        this.caller = caller;
        this.method = method;
        this.unit = unit;
        this.selection = selection;
        this.counter = counter;
    }

    /** Describes a judgement that has a cause. */
    IncidentDetails finding(Verdict verdict, Judgement judgement) {
        Cause cause = Objects.requireNonNull(judgement.cause());
        PartitionLimits limits = judgement.limits();
        String reason = RefusalText.reason(cause, unit, limits, counter.keys(), judgement.detail())
                + RefusalText.adviceOnWholeTable(cause, method, selection.selector());
        return new IncidentDetails(
                caller,
                selection.table().name(),
                limits.rule(),
                verdict,
                cause,
                method,
                unit,
                selection.selector().describe(),
                judgement.judgedSize(),
                limits.limitOn(unit),
                counter.keys(),
                reason);
    }

    /** Returns the incident's id. */
    String report(IncidentDetails finding, IncidentTracker.Link link) {
        decided(finding.rule(), finding.verdict());
        return incidents.report(finding, link);
    }

    void decided(String rule, Verdict verdict) {
        metrics.counter(Metric.DECISIONS, rule, verdict).mark();
    }

    void sawRefused(Policy.Ruling ruling, Judgement judgement) {
        saw(ruling, false, 0, judgement.judgedSize(), judgement);
    }

    /** Records the listing at its true size, and returns the size that a limit would apply to. */
    Count sawServed(Policy.Ruling ruling, Judgement judgement, long replyRows) {
        long rows = unit == Unit.STATISTICS ? judgement.size().atMost() : replyRows;
        Count size = Count.exactly(rows);
        Count scan = judgement.scan();
        if (scan != null) {
            long unmatched = scan.isExact() ? Math.max(0, judgement.size().atMost() - rows) : 0;
            size = new Count(Math.max(rows, scan.atLeast() - unmatched), Math.max(rows, scan.atMost() - unmatched));
        }
        if (unit == Unit.PARTITIONS) {
            metrics.counter(Metric.PARTITIONS_SERVED).mark(rows);
        }
        saw(ruling, true, rows, size, judgement);
        return size;
    }

    private void saw(Policy.Ruling ruling, boolean served, long rows, Count size, Judgement judgement) {
        List<String> rules = Stream.concat(Stream.of(ruling.inForce()), ruling.trials().stream())
                .map(PartitionLimits::rule)
                .toList();
        boolean uncountable = judgement.cause() == Cause.UNCOUNTABLE;
        incidents.saw(new ObservedListing(caller, selection.table().name(), unit, served, size, uncountable), rows, rules);
    }
}
