package io.hmsguard.partition;

import static io.hmsguard.config.Values.format;

import io.hmsguard.feature.IncidentAdvice;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.ListingUnit;
import java.util.Optional;

/** Says what would let a refused partition listing pass. */
final class ListingAdvice {
    private ListingAdvice() {}

    static Optional<IncidentAdvice> of(IncidentDetails incident) {
        String keys = incident.keys().isEmpty() ? "the partition keys" : String.join(" or ", incident.keys());
        String narrow = "Filter on " + keys + " so that at most " + format(incident.limit()) + " partitions match."
                + " Compare the keys with plain values: wrapped in a function or a cast, they may not narrow the listing.";
        if (incident.verdict() == Verdict.PACED && !incident.cause().isAboutLoad()) {
            return Optional.of(new IncidentAdvice(
                    "Nothing: a paced query gets its whole result. " + narrow,
                    "The rule already lets this caller read everything, in small batches.",
                    ""));
        }
        String pace = RuleText.pacing("allow-" + incident.table().table(), incident.table(), incident.caller())
                .orElse("");
        String paceAdvice = "If this caller must read everything, put this rule first"
                + (incident.unit() == ListingUnit.NAMES
                        ? ", or raise max-names."
                        : ". The guard then fetches for it in small batches.");
        IncidentAdvice advice =
                switch (incident.cause()) {
                    case OVER_LIMIT -> new IncidentAdvice(narrow, paceAdvice, pace);
                    case OVER_BUDGET ->
                        new IncidentAdvice(
                                narrow
                                        + " Queries that share a user and an address also share the budget, so one that was narrow enough may pass if it is run again.",
                                paceAdvice,
                                pace);
                    case PROBE_FAILED ->
                        new IncidentAdvice(
                                "Try again, with a filter that gives the first partition key: those are the quickest to count.",
                                "If the metastore is healthy but slow to count, raise probe-timeout, or set on-probe-failure: forward.",
                                "");
                    case UNCOUNTABLE ->
                        new IncidentAdvice(
                                "Nothing in the query helps: before Hive 4, a metastore cannot count what a Hive expression matches.",
                                "The rule's \"uncountable\" setting decides whether such calls are forwarded or rejected.",
                                "");
                    
                    case PACING_FAILED ->
                        new IncidentAdvice(
                                "Try again when the table is not being changed. " + narrow,
                                "If the spool was the cause, free some disk under the state folder, or raise limits.max-spool-size.",
                                "");
                    default -> null;
                };
        return Optional.ofNullable(advice);
    }
}
