package io.hmsguard.compat;

import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Engine;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every form of filter that real Spark pushes down finds, through the guard, the rows that it finds with pruning off. */
@Tag("engines")
class SparkFiltersIT {
    private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

    /** Values of the keys s, n and d. Each special character has a neighbour that a wildcard would match too. */
    private static final List<List<String>> PARTITIONS = List.of(
            List.of("2010-01-01", "1", "2010-01-01"),
            List.of("2010-01-02", "2", "2010-01-02"),
            List.of("2010-02-01", "10", "2010-02-01"),
            List.of("a_b", "07", "2011-01-01"),
            List.of("a%b", "7", "2011-01-01"),
            List.of("a.b", "-3", "2011-01-01"),
            List.of("axb", "0", "2011-01-02"),
            List.of("ax25b", "4", "2011-01-02"),
            List.of("a.*b", "4", "2011-01-02"),
            List.of("a'b", "5", "2011-01-03"),
            List.of("a\"b", "5", "2011-01-03"),
            List.of("a b", "6", "2011-01-03"),
            List.of("a/b", "6", "2011-01-04"),
            List.of("a(b", "8", "2011-01-04"),
            List.of("x like y", "8", "2011-01-04"),
            List.of("Ärger", "9", "2011-01-05"),
            List.of("none", NULL, NULL));

    private static final List<String> FILTERS = """
            s like '2010-01%'
            s like '%-01'
            s like '%10-01%'
            s like '2010%01'
            s like 'a_b'
            s like 'a\\\\_%'
            s like 'a\\\\%%'
            s like 'Ä%'
            s like '2010-02%' or s like '%xb'
            s like '2010%' and s > '2010-01-01'
            s not like 'a%'
            startswith(s, 'a_')
            startswith(s, 'a%')
            startswith(s, 'a.')
            startswith(s, 'a.*')
            startswith(s, 'a(')
            startswith(s, "a'")
            startswith(s, 'a"')
            endswith(s, '_b')
            endswith(s, '%b')
            endswith(s, '.b')
            endswith(s, "'b")
            endswith(s, '"b')
            contains(s, '_')
            contains(s, '%')
            contains(s, '.')
            contains(s, '/')
            contains(s, "'")
            contains(s, '"')
            contains(s, 'a"b') or s = 'axb'
            contains(s, ' like ')
            s = 'a_b'
            s = 'a%b'
            s = 'a.b'
            s = "a'b"
            s = 'a"b'
            s = 'a/b'
            s = 'x like y'
            s != 'a_b'
            s != 'a%b'
            s != 'a.b'
            'a_b' != s
            s in ('a_b', 'a%b', 'a.b', "a'b", 'a"b')
            s not in ('a_b', 'a%b', "a'b")
            s >= '2010-01-02' and s < 'a_b'
            s between 'a%b' and 'a.b'
            n = 7
            7 = n
            n != 7
            n = -3
            n in (1, 7, 10)
            n not in (1, 7)
            n in (0, 1, 2, 3, 7, 11, 12, 13, 14, 15, 16, 17)
            n > 2 and n <= 8
            n < 0 or s = 'axb'
            d = date'2011-01-01'
            d != date'2011-01-01'
            d in (date'2010-01-01', date'2011-01-02')
            d not in (date'2010-01-01', date'2011-01-02')
            d between date'2010-01-02' and date'2011-01-01'
            d > '2011-01-03'
            n is null
            """.lines().toList();

    @TempDir
    Path folder;

    static Stream<Arguments> pairs() {
        return Stream.of(HiveVersion.values())
                .flatMap(version ->
                        Stream.of(Engine.Kind.SPARK_3, Engine.Kind.SPARK_4).map(spark -> Arguments.of(spark, version)));
    }

    @ParameterizedTest
    @MethodSource("pairs")
    void pushedDownFiltersFindTheSameRows(Engine.Kind kind, HiveVersion version) throws Exception {
        String name = "filters_" + kind.name().toLowerCase(Locale.ROOT);
        String table = DB + "." + name;
        try (Rig rig = new Rig(Metastores.of(version), "", "");
                Engine spark = new Engine(kind, rig.port())) {
            create(rig, name);
            spark.rows("set spark.sql.ansi.enabled=false"); // or Spark 4 cannot read a null key without pruning
            spark.rows("set spark.sql.hive.metastorePartitionPruning=false");
            List<String> unpruned = spark.rows("select id, "
                    + FILTERS.stream().map(filter -> "(" + filter + ")").collect(Collectors.joining(", "))
                    + " from " + table);
            assertThat(unpruned).hasSameSizeAs(PARTITIONS);
            assertThat(rig.upstreamMethods()).doesNotContain("get_partitions_by_filter");

            spark.rows("set spark.sql.hive.metastorePartitionPruning=true");
            SoftAssertions softly = new SoftAssertions();
            for (int i = 0; i < FILTERS.size(); i++) {
                List<String> expected = idsWhereTrue(unpruned, i + 1);
                Engine.Result found = spark.attempt("select id from " + table + " where " + FILTERS.get(i));
                softly.assertThat(expected).as(FILTERS.get(i)).isNotEmpty();
                softly.assertThat(found.error() == null ? found.rows() : List.of(found.error()))
                        .as(FILTERS.get(i))
                        .containsExactlyInAnyOrderElementsOf(expected);
            }
            softly.assertAll();
            assertThat(rig.upstreamMethods())
                    .filteredOn("get_partitions_by_filter"::equals)
                    .as("all but five are pushed down")
                    .hasSize(FILTERS.size() - 5);
            rig.direct().api().drop_table(DB, name, false);
        }
    }

    private static List<String> idsWhereTrue(List<String> rows, int column) {
        return rows.stream()
                .map(row -> row.split("\t", -1))
                .filter(row -> row[column].equals("true"))
                .map(row -> row[0])
                .toList();
    }

    /** A text table with one row in each partition, which holds that partition's number. */
    private void create(Rig rig, String name) throws Exception {
        Table table = new SampleTable(DB, name, 0, 0, 1).toTable(folder);
        table.setPartitionKeys(List.of(
                new FieldSchema("s", "string", null),
                new FieldSchema("n", "int", null),
                new FieldSchema("d", "date", null)));
        table.getSd().setCols(List.of(new FieldSchema("id", "string", null)));
        table.getSd().setInputFormat("org.apache.hadoop.mapred.TextInputFormat");
        table.getSd().setOutputFormat("org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat");
        table.getSd().getSerdeInfo().setSerializationLib("org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe");
        List<Partition> partitions = new ArrayList<>();
        for (int i = 0; i < PARTITIONS.size(); i++) {
            Path location = Files.createDirectories(folder.resolve(DB + ".db/" + name + "/p" + i));
            Files.writeString(location.resolve("rows"), i + "\n");
            Partition partition = new Partition(
                    PARTITIONS.get(i), DB, name, 0, 0, table.getSd().deepCopy(), null);
            partition.getSd().setLocation("file:" + location);
            partitions.add(partition);
        }
        var api = rig.direct().api();
        api.create_table(table);
        api.add_partitions(partitions);
    }
}
