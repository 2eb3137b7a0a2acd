package io.hmsguard.partition;

import static io.hmsguard.config.Values.format;

import io.hmsguard.config.Values;
import io.hmsguard.feature.IncidentAdvice;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.ListingUnit;
import java.util.Optional;

/** Says what would let a refused partition listing pass. */
final class ListingAdvice {
    /** A suggested rule paces above this size if the incident's own limit is not one on partitions. */
    private static final long SMALL_LISTING = 1000;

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
        long batchAbove = incident.unit() == ListingUnit.NAMES || incident.limit() == Values.UNLIMITED
                ? SMALL_LISTING
                : incident.limit();
        String pace = RuleText.exception(incident.table(), incident.caller(), batchAbove)
                .orElse("");
        String paceAdvice = (incident.unit() == ListingUnit.NAMES ? "Raise max-names. Or, if" : "If")
                + " this caller must read everything, add this rule. The guard then fetches anything over "
                + format(batchAbove) + " partitions for it in small batches."
                + (RuleText.canName(incident.caller().user())
                        ? ""
                        : " No rule can name this user, so this one applies to everyone at that address.");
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
