package io.hmsguard.partition;

import static io.hmsguard.sandbox.SampleTable.day;
import static io.hmsguard.sandbox.SampleTable.desk;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;

import com.google.common.base.Suppliers;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.DayExpression;
import io.hmsguard.sandbox.SampleTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetPartitionNamesPsRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionsByFilterRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionsByNamesRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionsFilterSpec;
import org.apache.hadoop.hive.metastore.api.GetPartitionsPsWithAuthRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.GetProjectionsSpec;
import org.apache.hadoop.hive.metastore.api.PartitionFilterMode;
import org.apache.hadoop.hive.metastore.api.PartitionValuesRequest;
import org.apache.hadoop.hive.metastore.api.PartitionsByExprRequest;
import org.apache.hadoop.hive.metastore.api.PartitionsRequest;
import org.apache.hadoop.hive.metastore.api.PartitionsStatsRequest;

/** One way to list partitions, by Hive's generated client. */
record SampleCall(String method, String way, Client.Call call) {
    private static final List<String> GROUPS = List.of("staff");
    private static final List<FieldSchema> KEYS =
            List.of(new FieldSchema("desk", "string", null), new FieldSchema("day", "string", null));
    private static final int EXPRESSIONS = 12;
    private static final Supplier<List<DayExpression>> UP_TO_DAY = Suppliers.memoize(() -> {
        try {
            return DayExpression.upTo(
                    IntStream.range(0, EXPRESSIONS).mapToObj(SampleTable::day).toArray(String[]::new));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    });

    @Override
    public String toString() {
        return method + " " + way;
    }

    boolean hasExpression() {
        return way.contains("expression");
    }

    /** Every method, in every way of saying "all". */
    static List<SampleCall> wholeOf(SampleTable table) {
        String t = table.name();
        return Stream.of(
                        withMax(t, ALL),
                        withMax(t, Short.MIN_VALUE),
                        withMax(t, Short.MAX_VALUE),
                        bySpec(t, List.of("")),
                        bySpec(t, List.of("", "")),
                        byFilter(t, ""),
                        byFilter(t, "day > \"\""),
                        byExpression(t, EXPRESSIONS - 1),
                        byNames(t, table.partitionNames()),
                        List.of(
                                new SampleCall(
                                        "get_partitions_pspec",
                                        "40,000",
                                        api -> api.get_partitions_pspec(DB, t, 40_000)),
                                new SampleCall(
                                        "get_part_specs_by_filter",
                                        "40,000",
                                        api -> api.get_part_specs_by_filter(DB, t, "", 40_000)),
                                new SampleCall(
                                        "get_partitions_by_expr",
                                        "empty",
                                        api -> api.get_partitions_by_expr(
                                                new PartitionsByExprRequest(DB, t, ByteBuffer.allocate(0)))),
                                new SampleCall(
                                        "get_partitions_by_expr",
                                        "an expression that ignores its maximum",
                                        api -> api.get_partitions_by_expr(set(
                                                expression(
                                                        t,
                                                        UP_TO_DAY
                                                                .get()
                                                                .get(EXPRESSIONS - 1)
                                                                .unpushable()),
                                                it -> it.setMaxParts((short) 2)))),
                                new SampleCall(
                                        "get_partitions_ps_with_auth_req",
                                        "names, which beat the maximum",
                                        api -> api.get_partitions_ps_with_auth_req(
                                                set(new GetPartitionsPsWithAuthRequest(DB, t), it -> {
                                                    it.setPartNames(table.partitionNames());
                                                    it.setMaxParts((short) 2);
                                                }))),
                                new SampleCall(
                                        "get_partitions_with_specs",
                                        "a filter with no projection",
                                        api -> api.get_partitions_with_specs(set(
                                                specs(t, PartitionFilterMode.BY_VALUES, List.of("none")),
                                                it -> it.setProjectionSpec(new GetProjectionsSpec())))),
                                new SampleCall(
                                        "get_partition_values",
                                        "all",
                                        api -> api.get_partition_values(new PartitionValuesRequest(DB, t, KEYS)))))
                .flatMap(List::stream)
                .toList();
    }

    static List<SampleCall> withMax(String t, short max) {
        String way = "max " + max;
        return List.of(
                new SampleCall("get_partitions", way, api -> api.get_partitions(DB, t, max)),
                new SampleCall(
                        "get_partitions_with_auth",
                        way,
                        api -> api.get_partitions_with_auth(DB, t, max, "etl", GROUPS)),
                new SampleCall("get_partitions_pspec", way, api -> api.get_partitions_pspec(DB, t, max)),
                new SampleCall(
                        "get_partitions_req",
                        way,
                        api -> api.get_partitions_req(set(new PartitionsRequest(DB, t), it -> {
                            it.setCatName("hive");
                            it.setMaxParts(max);
                        }))),
                new SampleCall("get_partition_names", way, api -> api.get_partition_names(DB, t, max)),
                new SampleCall(
                        "fetch_partition_names_req",
                        way,
                        api -> api.fetch_partition_names_req(set(new PartitionsRequest(DB, t), it -> {
                            it.setCatName("hive");
                            it.setMaxParts(max);
                        }))));
    }

    static List<SampleCall> bySpec(String t, List<String> values) {
        String way = "spec " + values;
        return List.of(
                new SampleCall("get_partitions_ps", way, api -> api.get_partitions_ps(DB, t, values, ALL)),
                new SampleCall(
                        "get_partitions_ps_with_auth",
                        way,
                        api -> api.get_partitions_ps_with_auth(DB, t, values, ALL, "etl", GROUPS)),
                new SampleCall(
                        "get_partitions_ps_with_auth_req",
                        way,
                        api -> api.get_partitions_ps_with_auth_req(
                                set(new GetPartitionsPsWithAuthRequest(DB, t), it -> it.setPartVals(values)))),
                new SampleCall(
                        "get_partitions_with_specs",
                        way,
                        api -> api.get_partitions_with_specs(specs(t, PartitionFilterMode.BY_VALUES, values))),
                new SampleCall("get_partition_names_ps", way, api -> api.get_partition_names_ps(DB, t, values, ALL)),
                new SampleCall(
                        "get_partition_names_ps_req",
                        way,
                        api -> api.get_partition_names_ps_req(
                                set(new GetPartitionNamesPsRequest(DB, t), it -> it.setPartValues(values)))));
    }

    static List<SampleCall> byFilter(String t, String filter) {
        String way = "filter " + filter;
        List<SampleCall> plain = List.of(
                new SampleCall(
                        "get_partitions_by_filter", way, api -> api.get_partitions_by_filter(DB, t, filter, ALL)),
                new SampleCall("get_part_specs_by_filter", way, api -> api.get_part_specs_by_filter(DB, t, filter, -1)),
                new SampleCall(
                        "get_partitions_by_filter_req",
                        way,
                        api -> api.get_partitions_by_filter_req(
                                set(new GetPartitionsByFilterRequest(DB, t, filter), it -> it.setCatName("hive")))));
        List<SampleCall> notEmpty = List.of(
                new SampleCall(
                        "get_partitions_with_specs",
                        way,
                        api -> api.get_partitions_with_specs(specs(t, PartitionFilterMode.BY_EXPR, List.of(filter)))),
                new SampleCall(
                        "get_partition_values",
                        way,
                        api -> api.get_partition_values(
                                set(new PartitionValuesRequest(DB, t, KEYS), it -> it.setFilter(filter)))));
        return filter.isEmpty()
                ? plain
                : Stream.concat(plain.stream(), notEmpty.stream()).toList();
    }

    /** {@code day <= DAY}, in real Kryo bytes. */
    static List<SampleCall> byExpression(String t, int lastDay) {
        DayExpression both = UP_TO_DAY.get().get(lastDay);
        return Stream.of(true, false)
                .flatMap(pushable -> {
                    String way = (pushable ? "pushable" : "unpushable") + " expression to " + day(lastDay);
                    PartitionsByExprRequest request = expression(t, pushable ? both.pushable() : both.unpushable());
                    return Stream.of(
                            new SampleCall("get_partitions_by_expr", way, api -> api.get_partitions_by_expr(request)),
                            new SampleCall(
                                    "get_partitions_spec_by_expr",
                                    way,
                                    api -> api.get_partitions_spec_by_expr(request)),
                            new SampleCall(
                                    "get_partition_names_req", way, api -> api.get_partition_names_req(request)));
                })
                .toList();
    }

    static List<SampleCall> byNames(String t, List<String> names) {
        String way = names.size() + " names";
        PartitionsStatsRequest statistics = new PartitionsStatsRequest(DB, t, List.of("field_1"), names);
        return List.of(
                new SampleCall("get_partitions_by_names", way, api -> api.get_partitions_by_names(DB, t, names)),
                new SampleCall(
                        "get_partitions_by_names_req",
                        way,
                        api -> api.get_partitions_by_names_req(
                                set(new GetPartitionsByNamesRequest(DB, t), it -> it.setNames(names)))),
                new SampleCall(
                        "get_partitions_ps_with_auth_req",
                        way,
                        api -> api.get_partitions_ps_with_auth_req(
                                set(new GetPartitionsPsWithAuthRequest(DB, t), it -> it.setPartNames(names)))),
                new SampleCall(
                        "get_partitions_with_specs",
                        way,
                        api -> api.get_partitions_with_specs(specs(t, PartitionFilterMode.BY_NAMES, names))),
                new SampleCall(
                        "get_partitions_statistics_req", way, api -> api.get_partitions_statistics_req(statistics)));
    }

    /** Every selective way to ask for exactly ten of a table of five desks and ten days. */
    static List<SampleCall> tenOf(SampleTable table) {
        String t = table.name();
        return Stream.of(
                        withMax(t, (short) 10),
                        bySpec(t, List.of(desk(1))),
                        byFilter(t, "day <= \"" + day(1) + "\""),
                        byExpression(t, 1),
                        byNames(t, table.partitionNames().subList(5, 15)))
                .flatMap(List::stream)
                .toList();
    }

    static <T> T set(T request, Consumer<T> change) {
        change.accept(request);
        return request;
    }

    private static PartitionsByExprRequest expression(String table, ByteBuffer bytes) {
        return set(
                new PartitionsByExprRequest(DB, table, bytes),
                it -> it.setDefaultPartitionName("__HIVE_DEFAULT_PARTITION__"));
    }

    private static GetPartitionsRequest specs(String table, PartitionFilterMode mode, List<String> filters) {
        GetPartitionsFilterSpec filter = new GetPartitionsFilterSpec();
        filter.setFilterMode(mode);
        filter.setFilters(filters);
        return new GetPartitionsRequest(
                DB,
                table,
                set(new GetProjectionsSpec(), it -> it.setFieldList(List.of("values", "sd.location"))),
                filter);
    }
}
