package io.hmsguard.partition;

import io.hmsguard.config.Values;
import io.hmsguard.incident.Cause;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableName;
import java.util.List;

/** The texts of refusals. A user at the SQL prompt may see nothing else, so each gives the cause and the remedy. */
final class RefusalText {
    private RefusalText() {}

    /** Returns the sentences that follow the table's name in a refusal. */
    static String reason(Cause cause, ListingUnit unit, PartitionLimits limits, List<String> keys, String detail) {
        String tooMany = "it reads more than " + Values.format(limits.limitOn(unit))
                + (unit == ListingUnit.NAMES ? " partition names" : " partitions");
        String filter = "Filter on the partition keys" + (keys.isEmpty() ? "." : " (" + String.join(", ", keys) + ").");
        return switch (cause) {
            case OVER_LIMIT -> tooMany + ", " + limits.origin() + ". " + filter;
            case OVER_BUDGET ->
                tooMany + ", " + limits.origin() + ", in batches within " + Values.format(limits.window()) + ". "
                        + filter;
            case PROBE_FAILED ->
                "the guard cannot tell whether " + tooMany + ", " + limits.origin() + ": " + detail + ". " + filter
                        + " Or try again later.";
            case UNCOUNTABLE ->
                "the guard cannot tell whether " + tooMany + ", " + limits.origin()
                        + ": this metastore version cannot count what a Hive expression matches. Ask for an exception, or use another engine.";

            case PACING_FAILED ->
                "it could not be fetched in batches: " + detail + ". Try again, or read fewer partitions.";
            default -> throw new IllegalArgumentException(cause + " is not about partitions");
        };
    }

    /** Returns advice for the cases in which Spark lists every partition despite a filter, or nothing for other calls. */
    static String adviceOnWholeTable(Cause cause, String method, Selector selector) {
        boolean asSparkDoes = method.equals("get_partitions") || method.equals("get_partitions_ps_with_auth");
        return cause == Cause.OVER_LIMIT && asSparkDoes && selector instanceof Selector.All
                ? " Spark asks for all partitions in more cases. For max(key), use SHOW PARTITIONS. For a cast, as in"
                        + " day = date'...' on a string key, give a value of the key's own type. For another function of a key,"
                        + " set spark.sql.hive.metastorePartitionPruningFastFallback=true. For a dynamic INSERT, set"
                        + " spark.sql.hive.convertInsertingPartitionedTable=false, or for a table made with USING ask to be paced."
                : "";
    }

    static String refusal(String what, TableName table, String reason, PartitionLimits limits, String incident) {
        String advice = limits.message().isEmpty() ? "" : " " + limits.message();
        return "hms-guard: refused " + what + " " + table + ": " + reason + advice + " [incident " + incident + "]";
    }
}
