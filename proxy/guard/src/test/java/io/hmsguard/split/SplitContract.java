package io.hmsguard.split;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.DayExpression;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.PartitionTally;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.HiveApi;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.ColumnStatistics;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsData;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsDesc;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsObj;
import org.apache.hadoop.hive.metastore.api.DoubleColumnStatsData;
import org.apache.hadoop.hive.metastore.api.GetPartitionsByFilterRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionsFilterSpec;
import org.apache.hadoop.hive.metastore.api.GetPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.GetProjectionsSpec;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PartitionFilterMode;
import org.apache.hadoop.hive.metastore.api.PartitionsByExprRequest;
import org.apache.hadoop.hive.metastore.api.PartitionsStatsRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** For seeded random reads of a real metastore, a split reply has the same bytes as the direct one. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SplitContract {
    private static final int LIMIT = 3;
    private static final int READS = 6;
    private static final List<String> DESKS = List.of("a", "a-b", "ab", "B", "x y", "é");
    private static final List<String> DAYS =
            IntStream.range(0, 4).mapToObj(SampleTable::day).toList();

    /** Partitions that differ in what specs group them by, and values that need escaping. */
    enum TableKind {
        PLAIN,
        MIXED,
        GROUPED,
        ESCAPED,
        NUMBERED;

        String table() {
            return "split_" + name().toLowerCase(Locale.ROOT);
        }
    }

    private record Read(String method, String about, Client.Call call) {}

    private final HiveVersion version;
    private final Set<String> methods;
    private final List<Integer> replySizes = new CopyOnWriteArrayList<>();
    private Rig rig;
    private Client direct;
    private Client guarded;

    SplitContract(HiveVersion version, String release) throws Exception {
        this.version = version;
        this.methods = new HiveApi(release).methods();
    }

    @BeforeAll
    void start() throws Exception {
        Metastore metastore = Metastores.of(version);
        rig = new Rig(metastore, "", "");
        rig.setPolicy("{version: 1, partitions: {max-partitions: " + LIMIT
                + ", over-limit: pace}, load: {max-bytes-in-flight: 1MB}}");
        direct = rig.direct();
        guarded = rig.connect();
        for (TableKind kind : TableKind.values()) {
            create(kind, metastore.warehouse());
        }
        rig.tap.inject((call, upstream) -> {
            byte[] reply = upstream.call(call.request());
            // A list of values stands in for names, which no method lists for a filter.
            if (!call.method().equals(Projections.METHOD) || new String(call.request(), UTF_8).contains("/day=")) {
                replySizes.add(PartitionTally.in(reply));
            }
            return reply;
        });
    }

    private void create(TableKind kind, Path warehouse) throws TException {
        SampleTable sample = new SampleTable(DB, kind.table(), 1, 1, 2);
        Table table = sample.toTable(warehouse);
        table.putToParameters("hive.hcatalog.partition.spec.grouping.enabled", "" + (kind == TableKind.GROUPED));
        table.getPartitionKeys().get(0).setType(kind == TableKind.NUMBERED ? "int" : "string");
        direct.api().create_table(table);
        Random random = new Random(kind.name().hashCode());
        List<Partition> partitions = new ArrayList<>();
        for (String desk : desksOf(kind)) {
            for (String day : DAYS) {
                Partition partition = sample.toPartition(List.of(desk, day), warehouse);
                partition.getSd().unsetLocation();
                partition.putToParameters("owner", "team" + random.nextInt(3));
                if (kind == TableKind.MIXED) {
                    partition.getSd().getSerdeInfo().putToParameters("generation", "" + random.nextInt(4));
                }
                if (kind != TableKind.PLAIN && random.nextInt(5) == 0) {
                    partition.getSd().setLocation("file:" + warehouse.resolve("elsewhere/" + kind + partitions.size()));
                }
                partitions.add(partition);
            }
        }
        Collections.shuffle(partitions, random);
        direct.api().add_partitions(partitions);
    }

    private static List<String> desksOf(TableKind kind) {
        return switch (kind) {
            case ESCAPED -> List.of("a", "a:b", "a/b", "50%", "k=v");
            case NUMBERED -> List.of("1", "2", "10", "-3", "100");
            default -> DESKS.subList(0, 5);
        };
    }

    @AfterAll
    void stop() throws Exception {
        for (TableKind kind : TableKind.values()) {
            direct.api().drop_table(DB, kind.table(), false);
        }
        rig.close();
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String filter(Random random, TableKind kind, int depth) {
        if (depth > 0 && random.nextBoolean()) {
            return "(" + filter(random, kind, depth - 1) + pick(random, List.of(" or ", " or ", " and "))
                    + filter(random, kind, depth - 1) + ")";
        }
        String operator = pick(random, List.of(" = ", " <> ", " >= ", " <= ", " > "));
        if (random.nextBoolean()) {
            return "day" + operator + '"' + pick(random, DAYS) + '"';
        }
        String desk = pick(random, desksOf(kind));
        return "desk" + operator + (kind == TableKind.NUMBERED ? desk : '"' + desk + '"');
    }

    private List<Read> readsOf(Random random, TableKind kind) throws Exception {
        String t = kind.table();
        String filter = filter(random, kind, 2);
        short max = random.nextInt(4) == 0 ? (short) (LIMIT + 1 + random.nextInt(8)) : ALL;
        String about = "%s, %s, max %d".formatted(t, filter, max);
        GetPartitionsByFilterRequest byFilter = new GetPartitionsByFilterRequest(DB, t, filter);
        byFilter.setCatName("hive");
        byFilter.setMaxParts(max);
        byFilter.setSkipColumnSchemaForPartition(random.nextBoolean());
        byFilter.setExcludeParamKeyPattern(pick(random, List.of("owner", "none")));
        List<Read> reads = new ArrayList<>(List.of(
                new Read("get_partitions_by_filter", about, api -> api.get_partitions_by_filter(DB, t, filter, max)),
                new Read("get_part_specs_by_filter", about, api -> api.get_part_specs_by_filter(DB, t, filter, max)),
                new Read("get_partitions_pspec", about, api -> api.get_partitions_pspec(DB, t, max)),
                new Read("get_partitions_by_filter_req", about, api -> api.get_partitions_by_filter_req(byFilter))));
        if (version == HiveVersion.HIVE_4_0) {
            DayExpression expression = pick(random, Expressions.UP_TO_DAY);
            PartitionsByExprRequest byExpr = new PartitionsByExprRequest(
                    DB, t, random.nextInt(4) == 0 ? expression.unpushable() : expression.pushable());
            byExpr.setDefaultPartitionName(PartitionNames.NULL_VALUE);
            byExpr.setMaxParts(max);
            byExpr.setSkipColumnSchemaForPartition(random.nextInt(4) == 0);
            byExpr.setIncludeParamKeyPattern(pick(random, List.of("owner", "%")));
            GetPartitionsRequest projected = projection(random, t, filter);
            reads.add(new Read("get_partitions_by_expr", byExpr.toString(), api -> api.get_partitions_by_expr(byExpr)));
            reads.add(new Read(
                    "get_partitions_spec_by_expr", byExpr.toString(), api -> api.get_partitions_spec_by_expr(byExpr)));
            reads.add(new Read(
                    Projections.METHOD, projected.toString(), api -> api.get_partitions_with_specs(projected)));
        }
        return reads.stream().filter(read -> methods.contains(read.method)).toList();
    }

    /** Hive's own classes write these, in a process of its own. */
    private static final class Expressions {
        static final List<DayExpression> UP_TO_DAY = write();

        private static List<DayExpression> write() {
            try {
                return DayExpression.upTo(DAYS.toArray(String[]::new));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static GetPartitionsRequest projection(Random random, String table, String filter) {
        GetPartitionsFilterSpec selection = new GetPartitionsFilterSpec();
        if (random.nextInt(4) > 0) {
            selection.setFilterMode(PartitionFilterMode.BY_EXPR);
            selection.setFilters(List.of(filter));
        }
        GetProjectionsSpec fields = new GetProjectionsSpec();
        fields.setFieldList(pick(
                random,
                List.of(
                        List.of(),
                        List.of("values", "sd.location"),
                        List.of("sd", "parameters"),
                        List.of("createTime", "sd.serdeInfo.parameters"))));
        fields.setExcludeParamKeyPattern(pick(random, List.of("owner", "none")));
        return new GetPartitionsRequest(DB, table, fields, selection);
    }

    @ParameterizedTest
    @EnumSource
    void filtersExpressionsAndSpecsGiveTheDirectReply(TableKind kind) throws Exception {
        Random random = new Random(kind.name().hashCode());
        Set<String> tried = new TreeSet<>();
        Set<String> split = new TreeSet<>();
        for (int i = 0; i < READS; i++) {
            for (Read read : readsOf(random, kind)) {
                byte[] expected = direct.replyTo(read.call);
                assertThat(guarded.replyTo(read.call))
                        .as("%s of %s", read.method, read.about)
                        .isEqualTo(expected);
                if (PartitionTally.in(expected) > LIMIT + 1) {
                    tried.add(read.method);
                    // The call that learns the order of specs has a partition for each.
                    if (replySizes.stream().allMatch(size -> size <= LIMIT + 1)) {
                        split.add(read.method);
                    }
                }
                replySizes.clear();
            }
        }
        assertThat(split).as("methods that were split").isNotEmpty().isEqualTo(tried);
    }

    @Test
    void statisticsGiveTheDirectReply() throws Exception {
        String t = TableKind.PLAIN.table();
        List<String> names = direct.api().get_partition_names(DB, t, ALL);
        for (String name : names.subList(2, names.size())) {
            ColumnStatisticsDesc about = new ColumnStatisticsDesc(false, DB, t);
            about.setPartName(name);
            ColumnStatisticsData data = ColumnStatisticsData.doubleStats(new DoubleColumnStatsData(name.length(), 3));
            direct.api()
                    .update_partition_column_statistics(
                            new ColumnStatistics(about, List.of(new ColumnStatisticsObj("field_2", "double", data))));
        }
        List<String> columns =
                IntStream.rangeClosed(1, 20).mapToObj(i -> "field_" + i).toList();
        PartitionsStatsRequest request = new PartitionsStatsRequest(DB, t, columns, names);
        rig.tap.forget();

        assertThat(guarded.api().get_partitions_statistics_req(request).getPartStats())
                .hasSize(names.size() - 2)
                .isEqualTo(direct.api().get_partitions_statistics_req(request).getPartStats());
        assertThat(rig.upstreamMethods())
                .filteredOn("get_partitions_statistics_req"::equals)
                .hasSizeGreaterThan(1);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void tablesByNameGiveTheDirectReply(long seed) throws Exception {
        List<String> names = new ArrayList<>(IntStream.range(0, 700)
                .mapToObj(i -> "missing_" + seed + "_" + i)
                .toList());
        Stream.of(TableKind.values())
                .forEach(kind -> names.addAll(List.of(kind.table(), kind.table().toUpperCase(Locale.ROOT))));
        Collections.shuffle(names, new Random(seed));
        GetTablesRequest request = new GetTablesRequest(DB);
        request.setTblNames(names);
        Client.Call call = api -> api.get_table_objects_by_name_req(request);
        rig.tap.forget();

        assertThat(guarded.replyTo(call)).isEqualTo(direct.replyTo(call));

        assertThat(rig.upstreamMethods())
                .filteredOn("get_table_objects_by_name_req"::equals)
                .hasSizeGreaterThan(2);
    }
}
