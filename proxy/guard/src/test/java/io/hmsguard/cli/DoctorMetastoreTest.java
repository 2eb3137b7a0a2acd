package io.hmsguard.cli;

import static io.hmsguard.testing.ScriptedMetastore.HANG_UP;
import static io.hmsguard.testing.ScriptedMetastore.fails;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.ScriptedCall;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.ConfigValSecurityException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the doctor says of the metastore itself, and does when that misbehaves. */
class DoctorMetastoreTest {
    private static final String LIMIT = "hive.metastore.limit.partition.request";

    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore();

    @TempDir
    Path folder;

    DoctorMetastoreTest() throws Exception {}

    @BeforeEach
    void createTables() throws Exception {
        for (String name : List.of("a", "b")) {
            metastore.catalog.create_table(HourlyTable.draft("risk", name, "file:" + folder.resolve(name), ""));
            metastore.catalog.append_partition("risk", name, List.of("d", "1"));
            metastore.catalog.append_partition("risk", name, List.of("d", "2"));
            Files.createDirectories(folder.resolve(name + "/day=d/hour=1"));
            Files.createDirectories(folder.resolve(name + "/day=d/hour=2"));
        }
    }

    private Invocation doctor(Object... flags) {
        return Invocation.of(
                Stream.concat(Stream.of("doctor", "--metastore", Loopback.uri(metastore.port())), Arrays.stream(flags))
                        .toArray());
    }

    @ParameterizedTest
    @CsvSource({"2.3.10, -1, true", "3.1.3, -1, true", "2.3.10, 10000, false", "3.1.3, 0, false", "4.0.1, -1, false"})
    void anOlderMetastoreWithNoLimitOfItsOwnGetsAdviceThatIsNoFinding(String version, String limit, boolean advised)
            throws Exception {
        metastore.withMethodsOf(version).on("get_config_value", call -> limit);
        Path page = folder.resolve("report.html");

        Invocation run = doctor("--html", page);

        assertThat(run.status()).as(run.toString()).isZero();
        assertThat(List.of(
                        run.err(),
                        Files.readString(page),
                        doctor("--json").json().path("advice").toString(),
                        doctor("--max-partitions", 1).out()))
                .allSatisfy(text -> assertThat(text.contains(LIMIT)).as(text).isEqualTo(advised));
    }

    @Test
    void aMetastoreThatKeepsItsSettingsToItselfIsStillExamined() throws Exception {
        metastore.withMethodsOf("3.1.3").on("get_config_value", fails(new ConfigValSecurityException("no")));

        assertThat(doctor().out()).endsWith("Examined 2 tables with 4 partitions: nothing found.\n");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theUserIsNamedOnceOnEachConnection(boolean connectionIsLost) {
        // A name with too few keys fails the table's examination, and leaves the connection as it is.
        metastore.once("get_partition_names_ps", connectionIsLost ? HANG_UP : call -> List.of("day=d"));

        assertThat(doctor().out()).contains("risk.a [not-examined]", "Examined 2 tables");

        assertThat(metastore.calls())
                .filteredOn(call -> call.method().equals("set_ugi"))
                .map(ScriptedCall::connection)
                .isEqualTo(connectionIsLost ? List.of(1, 2) : List.of(1));
    }

    @Test
    void aTableThatIsListedButNotFoundIsNotCalledHealthy() {
        metastore.once("get_table_req", fails(new NoSuchObjectException("the database is away")));

        Invocation run = doctor();

        assertThat(run.status()).isOne();
        assertThat(run.out()).contains("risk.a [not-examined]");
    }

    @Test
    void norIsAWarehouseWithNoDatabaseAtAll() {
        metastore.on("get_all_databases", call -> List.of());

        Invocation run = doctor();

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("lists no database");
    }

    @Test
    void norIsSuchATableCalledDroppedByADataset() throws Exception {
        metastore.on("get_table_req", fails(new NoSuchObjectException("the database is away")));
        Path file = Files.writeString(
                folder.resolve("dataset.yaml"), "{table: risk.a, location: /a, format: text, columns: id bigint}");

        Invocation run = Invocation.of("dataset", "drop", "--yes", "--metastore", Loopback.uri(metastore.port()), file);

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("lists risk.a but does not find it");
    }
}
