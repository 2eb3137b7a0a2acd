package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.ScriptedCall;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file belongs to the partition whose location holds it, whatever its folder is called. */
class PartitionLocationsTest extends WithRolledTable {
    private static final String ELSEWHERE = " holds files that no query reads, since its partition is at ";

    private void rollAndPush(String path) throws Exception {
        String file = roll(path);
        eventually(() -> assertThat(push(file).body()).contains("\"accepted\":1"));
    }

    @ParameterizedTest
    @CsvSource({
        "poll, elsewhere/five",
        "push, elsewhere/five",
        "poll, t/five",
        "push, t/h=6",
        "poll, t/h=6",
        "poll, t/_kept/five",
        "push, t/_kept/five",
        "poll, t/a/b/c/d/e/f/g/h/i"
    })
    void aRollIntoAPartitionsOwnLocationRefreshesItAndRegistersNothing(String watch, String location) throws Exception {
        addPartition("5", location);
        watch("watch: " + watch + ", " + ADD);

        for (String file : List.of("/1.avro", "/sub/2.avro")) {
            statements.clear();
            if (watch.equals("push")) {
                rollAndPush(location + file);
            } else {
                roll(location + file);
            }
            awaitStatements(refresh(5));
        }

        rig.admin.awaitMetric("freshness_pending", 0);
        assertThat(partitions()).containsExactly("h=5");
        assertThat(rig.admin.metric("freshness_findings")).isZero();
    }

    @Test
    void aFileThatIsDeletedThereOrCameWhileTheGuardWasDownCounts() throws Exception {
        addPartition("5", "elsewhere");
        watch("");
        roll("elsewhere/1.avro");
        awaitStatements(refresh(5));

        Files.delete(folder.resolve("elsewhere/1.avro"));
        awaitStatements(refresh(5), refresh(5));
        rig.admin.awaitMetric("freshness_pending", 0);
        rig.stop();
        roll("elsewhere/2.avro");
        rig.start();

        awaitStatements(refresh(5), refresh(5), refresh(5));
    }

    @Test
    void partitionsThatShareAFolderAreAllRefreshed() throws Exception {
        addPartition("5", "t/h=5");
        addPartition("6", "t/h=5");
        watch("");

        roll("t/h=5/1.avro");

        awaitStatements(refresh(5), refresh(6));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ann", "impala"})
    void aPartitionThatIsAddedMovedAndDroppedThroughTheGuardIsFollowed(String user) throws Exception {
        watch("watch: push");
        eventually(() -> assertThat(callsTo("get_partition_names_ps")).isPositive());
        ThriftHiveMetastore.Client api = rig.as(user);

        api.add_partition(partition("5", url("first")));
        eventually(() -> assertThat(push(url("first/none.avro")).body()).contains("\"accepted\":1"));
        api.alter_partition(DB, "t", partition("5", url("second")));
        eventually(() -> assertThat(push(url("first/none.avro")).body()).contains("\"ignored\":1"));
        rollAndPush("second/1.avro");
        rig.admin.awaitMetric("rolls_total", 1);
        eventually(() -> assertThat(statements).contains(refresh(5)));

        api.drop_partition(DB, "t", List.of("5"), false);
        eventually(() -> assertThat(push(url("second/1.avro")).body()).contains("\"ignored\":1"));
        rig.admin.awaitMetric("freshness_pending", 0);
    }

    @Test
    void manyPartitionsThatOneCallMovesAreAllFollowed() throws Exception {
        List<Partition> moved = new ArrayList<>();
        for (int hour = 0; hour < 150; hour++) {
            addPartition("" + hour, "t/h=" + hour);
            moved.add(partition("" + hour, url("moved/" + hour)));
        }
        watch("watch: push");
        eventually(() -> assertThat(callsTo("get_partitions_by_names")).isEqualTo(2));

        rig.api().alter_partitions(DB, "t", moved);

        String[] files =
                moved.stream().map(it -> it.getSd().getLocation() + "/1.avro").toArray(String[]::new);
        eventually(() -> assertThat(push(files).body()).contains("\"accepted\":150"));
    }

    @Test
    void aPartitionThatIsMovedAroundTheGuardIsFoundByASweep() throws Exception {
        addPartition("5", "t/h=5");
        watch("sweep-interval: 200ms");
        eventually(() -> assertThat(callsTo("get_partitions_by_names")).isPositive());

        metastore.catalog.alter_partition(DB, "t", partition("5", url("moved")));
        awaitStatements(refresh(5));
        roll("moved/1.avro");

        awaitStatements(refresh(5), refresh(5));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFolderThatWasJustGivenToAPartitionAroundTheGuardIsNotRegistered(boolean existed) throws Exception {
        addPartition(existed ? "5" : "4", "t/earlier");
        watch(ADD);
        roll("t/h=1/1.avro");
        awaitStatements(refresh(1));

        metastore.catalog.alter_partition(DB, "t", partition("5", url("t/h=6")));
        roll("t/h=6/1.avro");

        eventually(() -> assertThat(statements).contains(refresh(5)));
        assertThat(partitions()).doesNotContain("h=6");
    }

    @ParameterizedTest
    @CsvSource({"5, t/h=5, h=05", "05, t/h=05, h=5", "005, t/h=005, h=05", "5, elsewhere, h=5", "5, t/five, h=5"})
    void aFolderWhosePartitionLiesElsewhereIsReportedAndNotRefreshed(String hour, String location, String rolledInto)
            throws Exception {
        addPartition(hour, location);
        watch(ADD);

        roll("t/" + rolledInto + "/1.avro");

        String report = rolledInto + ELSEWHERE + "file://" + folder + "/" + location;
        eventually(() -> assertThat(page()).contains(report));
        rig.admin.awaitMetric("freshness_pending", 0);
        assertThat(page()).doesNotContain(">fresh<");
        assertThat(statements).isEmpty();
        assertThat(partitions()).containsExactly("h=" + hour);

        rig.restart();
        eventually(() -> assertThat(page()).contains(report));
        Files.delete(folder.resolve("t/" + rolledInto + "/1.avro"));
        rig.admin.awaitMetric("freshness_findings", 0);
    }

    @ParameterizedTest
    @CsvSource({"07, 7", "007, 7", "00, 0", "-07, -7"})
    void aPaddedNumberIsRegisteredWithoutItsZerosAtTheFolderAsItIsNamed(String written, int hour) throws Exception {
        watch(ADD);

        roll("t/h=" + written + "/1.avro");
        awaitStatements(refresh(hour));
        roll("t/h=" + written + "/2.avro");
        awaitStatements(refresh(hour), refresh(hour));

        assertThat(partitions()).containsExactly("h=" + hour);
        assertThat(metastore
                        .catalog
                        .get_partition(DB, "t", List.of("" + hour))
                        .getSd()
                        .getLocation())
                .isEqualTo(url("t/h=" + written));
    }

    @Test
    void aPartitionThatIsRegisteredWithItsZerosIsStillFound() throws Exception {
        addPartition("07", "t/h=07");
        watch(ADD);

        roll("t/h=07/1.avro");

        awaitStatements("REFRESH t");
        assertThat(partitions()).containsExactly("h=07");
    }

    @Test
    void aLocationThatCannotBeReadIsReportedAndHoldsUpNoOther() throws Exception {
        metastore.catalog.add_partition(partition("4", "nosuch://archive/four"));
        addPartition("5", "t/h=5");
        watch("");
        eventually(() -> assertThat(page()).contains("nosuch://archive"));

        roll("t/h=5/1.avro");

        awaitStatements(refresh(5));
    }

    @Test
    void aLargeTablesPartitionsAreReadInSmallBatchesAndNotAgainAfterARestart() throws Exception {
        for (int hour = 0; hour < 10_050; hour++) {
            addPartition("" + hour, hour == 9_999 ? "t/h=20000" : "t/h=" + hour);
        }
        watch(ADD);

        roll("t/h=20000/1.avro");
        roll("t/h=20001/1.avro");
        awaitStatements(refresh(9_999), refresh(20_001));
        assertThat(partitions()).hasSize(10_051);
        assertThat(partitionsAskedFor()).allMatch(names -> names <= 100);

        rig.admin.awaitMetric("freshness_pending", 0);
        rig.stop();
        metastore.forgetCalls();
        roll("t/stray/1.avro");
        roll("t/h=20000/2.avro");
        rig.start();
        awaitStatements(refresh(9_999), refresh(20_001), refresh(9_999));
        eventually(() -> assertThat(partitionsAskedFor()).isNotEmpty());
        assertThat(partitionsAskedFor().stream().mapToInt(names -> names).sum()).isLessThan(500);
    }

    private List<Integer> partitionsAskedFor() throws Exception {
        List<Integer> sizes = new ArrayList<>();
        for (ScriptedCall call : metastore.calls()) {
            if (call.method().equals("get_partitions_by_names")) {
                sizes.add(call.args(ThriftHiveMetastore.get_partitions_by_names_args.class)
                        .getNamesSize());
            }
        }
        return sizes;
    }
}
