package io.hmsguard.cli;

import static io.hmsguard.cli.OwnDatabase.partition;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import com.google.common.net.HostAndPort;
import io.hmsguard.doctor.CoarserLayouts;
import io.hmsguard.doctor.Doctor;
import io.hmsguard.doctor.DoctorFinding;
import io.hmsguard.doctor.DoctorReport;
import io.hmsguard.doctor.DoctorScope;
import io.hmsguard.doctor.FindingKind;
import io.hmsguard.freshness.FreshnessPolicy;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.policy.PolicyReader;
import io.hmsguard.policy.TablePattern;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PartitionValuesRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What the doctor does on every version of the metastore. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DoctorContract {
    private static final InstantSource MARCH_2020 = InstantSource.fixed(Instant.parse("2020-03-15T12:00:00Z"));

    private final HiveVersion version;
    Metastore metastore;
    Path folder;
    OwnDatabase sick;
    OwnDatabase healthy;
    OwnDatabase other;
    Rig guard;
    private JsonNode findings;

    DoctorContract(HiveVersion version) {
        this.version = version;
    }

    @BeforeAll
    void seed(@TempDir Path temporary) throws Exception {
        folder = temporary;
        metastore = Metastores.of(version);
        sick = new OwnDatabase(metastore, "doctor_sick", folder);
        healthy = new OwnDatabase(metastore, "doctor_healthy", folder);
        other = new OwnDatabase(metastore, "doctor_other", folder);
        guard = new Rig(metastore, "", "");
        guard.setPolicy("version: 1\nschemas: {roots: ['file:" + folder + "'], inline: true}");
        DoctorSeeds.seedFaults(sick, guard.api());
        DoctorSeeds.seedHealth(healthy);
        Invocation run = doctor(metastore.port(), "doctor_sick.*", "--json", "--max-partitions", 99);
        assertThat(run.status()).as(run.err()).isOne();
        findings = run.json().get("findings");
    }

    @AfterAll
    void drop() throws Exception {
        try (OwnDatabase first = sick;
                OwnDatabase second = healthy;
                OwnDatabase third = other;
                Rig rig = guard) {
            // Each is closed even if another fails.
        }
    }

    static Invocation doctor(int port, String tables, Object... flags) {
        return Invocation.of(Stream.concat(
                        Stream.of("doctor", "--metastore", Loopback.uri(port), "--tables", tables),
                        Arrays.stream(flags))
                .toArray());
    }

    static List<String> kinds(JsonNode findings) {
        return Streams.stream(findings)
                .map(it -> it.get("severity").asText() + " "
                        + it.get("table").asText().replaceFirst(".*\\.", "") + " "
                        + it.get("kind").asText())
                .toList();
    }

    private JsonNode finding(String table, String kind) {
        return Streams.stream(findings)
                .filter(it -> it.get("table").asText().endsWith("." + table)
                        && it.get("kind").asText().equals(kind))
                .findFirst()
                .orElseThrow();
    }

    private List<String> examples(String table, String kind) {
        return Streams.stream(finding(table, kind).get("examples"))
                .map(example -> example.asText().replace("file://" + folder + "/doctor_sick/", ""))
                .toList();
    }

    /** With small pages, so that a small table takes the way of a huge one. */
    static DoctorReport examine(int port, String table, int page) throws Exception {
        MetastoreOptions options = new MetastoreOptions();
        options.common = new CommonOptions();
        options.metastores = List.of(HostAndPort.fromParts("127.0.0.1", port));
        FreshnessPolicy noFreshnessRules =
                Features.POLICY_READER.read(PolicyReader.NO_FILE).section(FreshnessPolicy.class);
        DoctorScope scope =
                new DoctorScope(options.metastores, List.of(new TablePattern(table)), 1, 20, page, noFreshnessRules);
        return MetastoreOptions.connect(
                options.settings(),
                (client, hadoop) -> new Doctor(client, "tester", scope, MARCH_2020, step -> {}).examine(hadoop));
    }

    static CoarserLayouts layoutsIn(DoctorReport report) {
        // The standing tables have no folders.
        List<DoctorFinding> findings = report.findings().stream()
                .filter(it -> it.fault() != FindingKind.MISSING_FOLDER)
                .toList();
        assertThat(findings).map(DoctorFinding::fault).containsExactly(FindingKind.TOO_MANY_PARTITIONS);
        return findings.get(0).layouts();
    }

    static Map<String, Long> counts(CoarserLayouts layouts) {
        return layouts.coarser().stream()
                .collect(Collectors.toMap(
                        CoarserLayouts.CoarserLayout::description, CoarserLayouts.CoarserLayout::partitions));
    }

    /** How many names are left when each is edited. */
    static long distinct(List<String> names, String regex, String replacement) {
        return names.stream()
                .map(name -> name.replaceAll(regex, replacement))
                .distinct()
                .count();
    }

    @Test
    void findsEachFaultAndNothingElseWorstFirst() {
        assertThat(kinds(findings))
                .containsExactly(
                        "error folders files-in-use",
                        "error frozen stored-literal",
                        "error frozen_partition stored-literal",
                        "error invalid invalid-schema",
                        "error missing missing-schema",
                        "error own_schemas missing-schema",
                        "warning elsewhere not-examined",
                        "warning elsewhere not-examined",
                        "warning folders folders-without-partition",
                        "warning folders files-without-partition",
                        "warning folders files-in-subfolders",
                        "warning impala unreadable-by-impala",
                        "warning own_columns partition-drift",
                        "warning own_schemas partition-drift",
                        "warning stale column-drift",
                        "warning tiny_files tiny-files",
                        "warning tiny_partitions too-many-partitions",
                        "warning two_schemas column-drift",
                        "advice own_columns old-partition-columns",
                        "advice tiny_partitions tiny-partitions",
                        "advice wide wide-avro");
        assertThat(findings)
                .allSatisfy(it -> assertThat(it.get("remedy").asText()).isNotBlank());
    }

    @Test
    void namesWhatIsAtFault() {
        assertThat(examples("folders", "files-in-use"))
                .containsExactly("folders/day=2024-01-01/hour=7/events.2.avro.tmp");
        assertThat(examples("folders", "folders-without-partition"))
                .containsExactly("folders/" + DoctorSeeds.HOSTILE_NAME, "folders/day=2024-01-01/hour=8");
        assertThat(examples("folders", "files-without-partition")).containsExactly("folders/day=2024-01-01/stray.avro");
        assertThat(examples("folders", "files-in-subfolders")).containsExactly("folders/day=2024-01-01/hour=7/late");
        assertThat(examples("tiny_files", "tiny-files")).containsExactly("tiny_files: 12 files of 2 KB on average");
        assertThat(examples("stale", "column-drift")).containsExactly("+ note string");
        assertThat(examples("frozen_partition", "stored-literal")).containsExactly("day=1");
        assertThat(examples("own_schemas", "missing-schema")).containsExactly("day=3: lost.avsc does not exist");
        assertThat(examples("own_schemas", "partition-drift"))
                .containsExactly("day=2: from other.avsc to the table: - note string");
        assertThat(examples("own_columns", "partition-drift"))
                .containsExactly("day=2: from its columns to the table's: ~ id string -> bigint");
        assertThat(examples("impala", "unreadable-by-impala").toString())
                .contains("\"kind\" is an enum", "\"tags\" is a complex type");
        assertThat(finding("tiny_partitions", "tiny-partitions").get("summary").asText())
                .contains("a median of 3 KB");
        assertThat(finding("tiny_partitions", "too-many-partitions")
                        .get("remedy")
                        .asText())
                .contains("\"day to months\" gives 4 partitions");
    }

    @Test
    void findsNothingInAHealthyWarehouse() {
        Invocation run = doctor(metastore.port(), "DOCTOR_healthy.*");

        assertThat(run.out())
                .isEqualTo("Tables DOCTOR_healthy.* of the metastore at " + Loopback.uri(metastore.port())
                        + ".\nExamined 4 tables with 3 partitions: nothing found.\n");
        assertThat(run.status()).isZero();
        assertThat(run.err()).startsWith("[1/4] doctor_healthy.a_view");
        assertThat(run.err().contains("advice: Set hive.metastore.limit.partition.request"))
                .isEqualTo(version != HiveVersion.HIVE_4_0);
    }

    @Test
    @Tag("engines")
    void throughAGuardThatInlinesItTellsAStoredLiteralFromAnInlinedOne() throws Exception {
        Invocation run = doctor(guard.port(), "doctor_sick.*,doctor_healthy.*", "--json", "--max-partitions", 99);

        assertThat(run.json().get("findings")).isEqualTo(findings);
    }

    @Test
    void layoutCountsAreThoseOfTheRealNamesWhateverTheValuesHold() throws Exception {
        Table table = other.draft("awkward", "site string", "year int", "month int", "day int", "hour string");
        List<String> sites =
                List.of("a", "ab", "a.", "a_", "a:b", "a/b", "(+", "A b", "zürich", PartitionNames.NULL_VALUE);
        List<String> times = List.of("2019 5 1 07", "2019 6 1 07", "2020 1 2 07", "2020 1 3 07", "2020 3 1 07");
        Stream<String> rows = Stream.concat(
                IntStream.range(0, 20)
                        .mapToObj(i -> sites.get(i / 2) + "," + times.get(i % 5).replace(' ', ',')),
                Stream.of("a,2020,3,1,07", "a,2020,3,1,08", "a,2020,3,2,1", "a,2020,2,30,1", "a,2019,5,2,1"));
        other.store(
                table,
                rows.map(row -> {
                            Partition partition = partition(table, row.split(",", -1));
                            // Apart from the table, and in ASCII, which every locale can name.
                            partition.getSd().setLocation(other.url("apart"));
                            return partition;
                        })
                        .toArray(Partition[]::new));
        List<String> names = other.api().get_partition_names(other.name, "awkward", Metastores.ALL).stream()
                .map(name -> name.replace("year=2020/month=2/day=30/hour=1", "no date"))
                .toList();

        CoarserLayouts layouts = layoutsIn(examine(metastore.port(), "doctor_other.awkward", 11));

        assertThat(layouts.partitions()).isEqualTo(25);
        assertThat(layouts.keys()).map(CoarserLayouts.KeyCardinality::values).containsExactly(10L, 2L, 5L, 4L, 3L);
        assertThat(counts(layouts))
                .containsEntry("without site", distinct(names, "^site=[^/]*", ""))
                .containsEntry("without hour", distinct(names, "/hour=.*", ""))
                .containsEntry("year/month/day/hour to days", distinct(names, "/hour=.*", ""))
                .containsEntry("year/month/day/hour to months", distinct(names, "/day=.*", ""))
                .containsEntry("year/month/day/hour to years", distinct(names, "/month=.*", ""))
                .containsEntry(
                        "year/month/day/hour to months, without site", distinct(names, "^site=[^/]*|/day=.*", ""))
                .containsEntry(
                        "year/month/day/hour to years before 2020, months before 2020-03, then days",
                        distinct(names, "(?<=year=2019).*|(?<=year=2020/month=[12])/.*|/hour=.*", ""));
    }

    @Test
    void noCallIsUnboundedAndEveryNameIsStillSeen() throws Exception {
        try (Tap tap = new Tap(metastore.port())) {
            CoarserLayouts layouts = layoutsIn(examine(tap.port(), "risk.big", 11));

            assertThat(layouts.partitions()).isEqualTo(50);
            assertThat(layouts.keys())
                    .containsExactly(
                            new CoarserLayouts.KeyCardinality("desk", 5), new CoarserLayouts.KeyCardinality("day", 10));
            assertThat(tap.methods()).contains("get_partition_values");
            assertThat(tap.partitionsServed()).isEqualTo(20);
            assertBounded(tap.calls(), 11);
        }
    }

    @Test
    @Tag("engines")
    void aKeyWithMoreValuesThanAPageIsSplitByItsCharacters() throws Exception {
        Table table = other.draft("numbered", "n int");
        other.store(
                table,
                IntStream.rangeClosed(5, 21)
                        .mapToObj(n -> partition(table, String.valueOf(n)))
                        .toArray(Partition[]::new));
        try (Tap tap = new Tap(metastore.port())) {
            CoarserLayouts layouts = layoutsIn(examine(tap.port(), "doctor_other.numbered", 4));

            assertThat(layouts.partitions()).isEqualTo(17);
            assertThat(layouts.keys()).containsExactly(new CoarserLayouts.KeyCardinality("n", 17));
            assertBounded(tap.calls(), 4);
        }
    }

    /** Decodes each call with Hive's own classes. One that is not named here fails. */
    static void assertBounded(List<Tap.Seen> calls, long page) throws TException {
        for (Tap.Seen call : calls) {
            switch (call.method()) {
                case "get_partition_names_ps" ->
                    assertThat((long)
                                    Messages.body(call.request(), new ThriftHiveMetastore.get_partition_names_ps_args())
                                            .getMax_parts())
                            .isBetween(1L, page);
                case "get_partition_values" -> {
                    PartitionValuesRequest request = Messages.body(
                                    call.request(), new ThriftHiveMetastore.get_partition_values_args())
                            .getRequest();
                    assertThat(request.getMaxParts()).isBetween(1L, page);
                    assertThat(request.isSetFilter())
                            .as("a filter can load partitions")
                            .isFalse();
                }
                case "get_partitions_by_names" ->
                    assertThat(Messages.body(call.request(), new ThriftHiveMetastore.get_partitions_by_names_args())
                                    .getNames())
                            .hasSizeBetween(1, 50);
                case "get_partition_names_ps_req" ->
                    assertThat(Messages.body(call.request(), new ThriftHiveMetastore.get_partition_names_ps_req_args())
                                    .getReq()
                                    .getMaxParts())
                            .isZero();
                default ->
                    assertThat(call.method())
                            .isIn(
                                    "set_ugi",
                                    "get_config_value",
                                    "get_all_databases",
                                    "get_all_tables",
                                    "get_table_req",
                                    "get_table_objects_by_name_req",
                                    "get_num_partitions_by_filter");
            }
        }
    }
}
