package io.hmsguard.cache;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveMethods;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.metastore.WriteCall;
import io.hmsguard.metastore.WriteTarget;
import io.hmsguard.metastore.WriteTargets;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells what a write through the guard may have changed. Some, such as statistics and grants, log no event. */
final class WriteScopes {
    /** These change nothing that is cached. Any other write that names no table may have changed everything. */
    private static final Pattern HARMLESS = Pattern.compile(
            ".*(txn|lock|heartbeat|ompact|write_id|writeid|write_notification|token|master_key|function|constraint|primary_key|foreign_key"
                    + "|scheduled_query|runtime_stats|replication_metrics|file_metadata|resource_plan|_wm_).*"
                    + "|add_dynamic_partitions|mark_(cleaned|failed|refused)|set_hadoop_jobid|submit_for_cleanup|translate_table_dryrun|cm_recycle");

    private static final Set<String> HARMLESS_METHODS = HiveMethods.ALL.stream()
            .map(HiveMethod::name)
            .filter(HARMLESS.asMatchPredicate())
            .collect(Collectors.toSet());

    /** These take a {@code SetPartitionsStatsRequest}, whose statistics each name their table. */
    private static final Set<String> SET_STATISTICS = Set.of(
            "set_aggr_stats_for", "update_table_column_statistics_req", "update_partition_column_statistics_req");

    private WriteScopes() {}

    static boolean mayChangeReplies(HiveMethod method) {
        return method.changesTables() || (method.isWrite() && !HARMLESS_METHODS.contains(method.name()));
    }

    static List<CacheScope> of(Call write) {
        Stream<TableName> named = write.table().map(TableRef::name).stream();
        if (write instanceof WriteCall known) {
            named = Stream.concat(named, known.effects().stream().map(Effect::table));
        } else if (SET_STATISTICS.contains(write.method().name())) {
            named = WriteTargets.of(write).stream().map(WriteTarget::name);
        }
        List<CacheScope> scopes = named.distinct()
                .flatMap(table -> CacheScope.ofTable(table).stream())
                .toList();
        return scopes.isEmpty() ? List.of(CacheScope.EVERYTHING) : scopes;
    }
}
