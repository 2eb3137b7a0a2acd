package io.hmsguard.admin;

import static io.hmsguard.config.Values.format;

import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.partition.RuleText;

/**
 * What would let an incident's query pass.
 *
 * @param rule YAML for a rule that lets this caller through; empty if no rule would help
 */
public record Remedy(String forUser, String forAdmin, String rule) {
    static Remedy of(IncidentDetails finding) {
        String keys = finding.keys().isEmpty() ? "the partition keys" : String.join(" or ", finding.keys());
        String narrow = "Filter on " + keys + " so that at most " + format(finding.limit()) + " partitions match."
                + " Compare the keys with plain values: wrapped in a function or a cast, they may not narrow the listing.";
        if (finding.verdict() == Verdict.PACED) {
            return new Remedy(
                    "Nothing: a paced query gets its whole result. " + narrow,
                    "The rule already lets this caller read everything, in small batches.",
                    "");
        }
        String pace = RuleText.pacing("allow-" + finding.table().table(), finding.table(), finding.caller())
                .orElse("");
        String paceAdvice = "If this caller must read everything, put this rule first"
                + (finding.unit() == ListingUnit.NAMES
                        ? ", or raise max-names."
                        : ". The guard then fetches for it in small batches.");
        return switch (finding.cause()) {
            case OVER_LIMIT -> new Remedy(narrow, paceAdvice, pace);
            case OVER_BUDGET ->
                new Remedy(
                        narrow
                                + " Queries that share a user and an address also share the budget, so one that was narrow enough may pass if it is run again.",
                        paceAdvice,
                        pace);
            case PROBE_FAILED ->
                new Remedy(
                        "Try again, with a filter that gives the first partition key: those are the quickest to count.",
                        "If the metastore is healthy but slow to count, raise probe-timeout, or set on-probe-failure: forward.",
                        "");
            case UNCOUNTABLE ->
                new Remedy(
                        "Nothing in the query helps: before Hive 4, a metastore cannot count what a Hive expression matches.",
                        "The rule's \"uncountable\" setting decides whether such calls are forwarded or rejected.",
                        "");
            case BUSY ->
                new Remedy(
                        "Try again in a moment. A query of up to 1,000 partitions never has to wait.",
                        "Raise max-in-flight if the metastore's heap allows. Or let this caller wait for as long as it takes, with this rule first.",
                        pace);
            case PACING_FAILED ->
                new Remedy(
                        "Try again when the table is not being changed. " + narrow,
                        "If the spool was the cause, free some disk under the state folder, or raise limits.max-spool-size.",
                        "");
            case INVALID_SCHEMA ->
                new Remedy(
                        "Correct the schema or its URL. \"hms-guard schema check\" tries a file without changing the table.",
                        "A rule under \"schemas\" with \"compatibility: none\" turns the check off for its tables or users.",
                        "");
            case INCOMPATIBLE_SCHEMA ->
                new Remedy(
                        "Give new fields defaults, and only widen types. \"hms-guard schema publish --merge\" does both.",
                        "For a deliberate break, put a rule with \"compatibility: none\" for this table and user first under \"schemas\".",
                        "");
        };
    }
}
