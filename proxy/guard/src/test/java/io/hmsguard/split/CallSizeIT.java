package io.hmsguard.split;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.PartitionTally;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Programs;
import io.hmsguard.testing.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The size of a paced listing's calls. What a call costs is what the test adds to the guard's clock. */
@Tag("engines")
class CallSizeIT {
    private static final SampleTable TABLE = new SampleTable(DB, "long", 12, 1000, 1);
    private static final String PACE = "max-partitions: 5000, over-limit: pace";

    /** The first call reads a sample, for the size of a partition. */
    private static final int CALLS_TO_CHOOSE = 1 + CallSizer.WARM_UP_CALLS + 2 * CallSizer.TRIAL_CALLS;

    private static final Client.Call LISTING = api -> api.get_partitions(DB, TABLE.name(), ALL);
    private static final Duration TABLE_SCAN = Duration.ofMillis(60);

    private static Postgres postgres;
    private static Metastore metastore;

    private final List<Integer> calls = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start(@TempDir Path warehouse) throws Exception {
        Programs.required("PostgreSQL", Postgres.findPrograms());
        postgres = Postgres.start();
        postgres.seed(TABLE, warehouse);
        metastore = Metastore.start(postgres, Metastore.QUICK_START, Map.of());
    }

    @AfterAll
    static void stop() throws Exception {
        try (Postgres last = postgres;
                Metastore first = metastore) {}
    }

    @Test
    void callsGrowWhereEachCostsTheSame() throws Exception {
        try (Rig rig = new Rig(metastore, PACE, "")) {
            charge(rig, size -> TABLE_SCAN, api -> {});

            assertThat(rig.connect().replyTo(LISTING)).isEqualTo(rig.direct().replyTo(LISTING));

            assertThat(calls.subList(CALLS_TO_CHOOSE, calls.size() - 1))
                    .isNotEmpty()
                    .allMatch(size -> size > NameBatches.LARGEST && size <= CallSizer.LARGE);
        }
    }

    @Test
    void callsStaySmallWhereLargeOnesCostMore() throws Exception {
        try (Rig rig = new Rig(metastore, PACE, "")) {
            charge(rig, size -> size > NameBatches.LARGEST ? TABLE_SCAN : Duration.ofMillis(5), api -> {});

            assertThat(rig.api().get_partitions(DB, TABLE.name(), ALL)).hasSize(TABLE.partitions());

            assertThat(calls.subList(CALLS_TO_CHOOSE, calls.size()))
                    .isNotEmpty()
                    .allMatch(size -> size <= NameBatches.LARGEST);
        }
    }

    @Test
    void aRenameUnderLargeCallsIsNotLostAndLittleIsFetchedTwice() throws Exception {
        try (Rig rig = new Rig(metastore, PACE, "")) {
            charge(rig, size -> TABLE_SCAN, api -> {
                List<String> late = List.of(SampleTable.desk(10), SampleTable.day(500));
                var partition = api.get_partition(DB, TABLE.name(), late);
                partition.setValues(List.of(SampleTable.desk(4), "moved"));
                api.rename_partition(DB, TABLE.name(), late, partition);
            });

            assertThat(rig.connect().replyTo(LISTING)).isEqualTo(rig.direct().replyTo(LISTING));

            assertThat(calls.stream().mapToInt(size -> size).sum())
                    .isBetween(TABLE.partitions() + 1, TABLE.partitions() + 3 * CallSizer.LARGE);
        }
    }

    @Test
    void callsStayWithinTheMetastoresOwnLimit() throws Exception {
        Map<String, String> strict = Map.of("metastore.limit.partition.request", "400");
        try (Metastore limited = Metastore.start(postgres, Metastore.QUICK_START, strict);
                Rig rig = new Rig(limited, PACE, "");
                Client unlimited = Client.connect(metastore.port())) {
            charge(rig, size -> TABLE_SCAN, api -> {});

            assertThat(rig.connect().replyTo(LISTING)).isEqualTo(unlimited.replyTo(LISTING));

            assertThat(calls).as("it is refused once").containsOnlyOnce(0);
        }
    }

    private void charge(Rig rig, IntFunction<Duration> cost, Client.Call onceChosen) throws Exception {
        Client direct = rig.direct();
        rig.tap.inject((call, upstream) -> {
            byte[] reply = upstream.call(call.request());
            if (call.method().equals("get_partitions_by_names")) {
                int size = PartitionTally.in(reply);
                calls.add(size);
                rig.clock.advance(cost.apply(size));
                if (calls.size() == CALLS_TO_CHOOSE) {
                    direct.replyTo(onceChosen);
                }
            }
            return reply;
        });
    }
}
