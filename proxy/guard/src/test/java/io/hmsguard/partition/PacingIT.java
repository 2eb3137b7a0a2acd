package io.hmsguard.partition;

import static io.hmsguard.partition.PacingTest.BATCH;
import static io.hmsguard.partition.PacingTest.PACE;
import static io.hmsguard.partition.PacingTest.onSecondBatch;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.PartitionTally;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PartitionsRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Test;

/** Paced replies, compared with those of a real metastore. */
class PacingIT {
    private static final String SPLIT = "get_partitions(_req|_with_auth|_ps|_ps_with_auth(_req)?|_by_names(_req)?)?";

    @Test
    void splitCallsReachTheMetastoreInSmallBatchesAndReturnTheDirectReply() throws Exception {
        List<String> shuffled = new ArrayList<>(Lists.reverse(BIG.partitionNames()));
        shuffled.addAll(List.of(shuffled.get(0), "desk=none/day=none"));
        List<SampleCall> samples = Stream.of(
                        SampleCall.withMax("big", ALL),
                        SampleCall.withMax("big", (short) 23),
                        SampleCall.bySpec("big", List.of("", "")),
                        SampleCall.bySpec("big", List.of("desk003")),
                        SampleCall.bySpec("big", List.of("", SampleTable.day(2))),
                        SampleCall.byNames("big", shuffled),
                        List.of(new SampleCall(
                                "get_partitions_req",
                                "trimmed",
                                api -> api.get_partitions_req(SampleCall.set(new PartitionsRequest(DB, "big"), it -> {
                                    it.setSkipColumnSchemaForPartition(true);
                                    it.setExcludeParamKeyPattern("numFiles");
                                })))))
                .flatMap(List::stream)
                .filter(sample -> sample.method().matches(SPLIT))
                .toList();
        assertThat(samples.stream().map(SampleCall::method).distinct()).hasSize(8);
        try (Rig rig = new Rig(PACE)) {
            List<Integer> replySizes = new CopyOnWriteArrayList<>();
            rig.tap.inject((call, metastore) -> {
                byte[] reply = metastore.call(call.request());
                replySizes.add(PartitionTally.in(reply));
                return reply;
            });
            for (SampleCall sample : samples) {
                byte[] expected = rig.direct().replyTo(sample.call());

                assertThat(rig.connect().replyTo(sample.call()))
                        .as(sample.toString())
                        .isEqualTo(expected);
                assertThat(PartitionTally.in(expected)).isGreaterThan(4);
                assertThat(replySizes).as(sample.toString()).allMatch(size -> size <= 4);
            }
            rig.admin.awaitMetric("spool_bytes", 0);
        }
    }

    @Test
    void aPartitionRenamedIntoThePartAlreadyReadIsNotLost() throws Exception {
        SampleTable table = Metastores.newTable(1, 12);
        try (Rig rig = new Rig(PACE)) {
            var direct = rig.direct().api();
            Partition last = direct.get_partition(DB, table.name(), table.values(11));
            onSecondBatch(rig, (call, metastore) -> {
                last.setValues(List.of("a", "first"));
                direct.rename_partition(DB, table.name(), table.values(11), last);
                return metastore.call(call.request());
            });

            List<Partition> paced = rig.api().get_partitions(DB, table.name(), ALL);

            assertThat(paced.get(0).getValues()).containsExactly("a", "first");
            assertThat(paced).hasSize(12).isEqualTo(direct.get_partitions(DB, table.name(), ALL));
        }
    }

    @Test
    void theSpoolHasACap() throws Exception {
        try (Rig rig = new Rig(Metastores.hive4(), PACE, "limits: {max-spool-size: 30KB}")) {
            var api = rig.api();
            // The first megabyte of a spool stays in memory.
            SampleTable wide = Metastores.newTable(1, 12);
            for (Partition partition : rig.direct().api().get_partitions(DB, wide.name(), ALL)) {
                IntStream.range(0, 30).forEach(i -> partition.putToParameters("note" + i, "x".repeat(3900)));
                api.alter_partition(DB, wide.name(), partition);
            }

            assertRefused(() -> api.get_partitions(DB, wide.name(), ALL)).contains("limits.max-spool-size");

            assertThat(api.get_partitions(DB, "ten", ALL)).hasSize(10);
            rig.admin.awaitMetric("spool_bytes", 0);
        }
    }

    @Test
    void aCallThatCannotBeSplitExactlyRunsWhole() throws Exception {
        SampleTable sample = Metastores.newTable(1, 6);
        try (Rig rig = new Rig(PACE)) {
            Client direct = rig.direct();
            Table table = direct.api()
                    .get_table_req(new GetTableRequest(DB, sample.name()))
                    .getTable();
            table.putToParameters("PARTITION_LEVEL_PRIVILEGE", "TRUE");
            direct.api().alter_table(DB, sample.name(), table);

            for (Client.Call call : List.<Client.Call>of(
                    api -> api.get_partitions_with_auth(DB, sample.name(), ALL, "etl", List.of("staff")),
                    api -> api.get_partitions_ps(DB, "big", List.of("desk00_"), ALL))) {
                assertThat(rig.connect().replyTo(call)).isEqualTo(direct.replyTo(call));
            }
            assertThat(rig.upstreamMethods()).doesNotContain(BATCH);
        }
    }
}
