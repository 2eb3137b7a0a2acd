package io.hmsguard.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.metastore.Cost;
import io.hmsguard.scheduler.SimulatedMetastore.Looper;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchedulerSimulationTest {
    private static final String SMALL = "get_table_req";
    private static final String LISTING = "get_partitions";
    private static final Cost THOUSAND = new Cost(1_400_000, 1000, true, false);

    private static Looper bystander(SimulatedMetastore metastore) {
        Looper bystander = metastore.loop("bystander", 1, SMALL, Cost.NONE, 5);
        bystander.pauseMillis = 200;
        return bystander;
    }

    @ParameterizedTest
    @ValueSource(strings = {"job", "user#"})
    void aBystanderHardlyNoticesSixtyFourHeavyLoops(String users) {
        SimulatedMetastore metastore = new SimulatedMetastore(2, 1);
        Looper load = metastore.loop(users, 64, LISTING, THOUSAND, 300);
        Looper bystander = bystander(metastore);

        metastore.run(60);

        assertThat(bystander.worst()).isLessThan(100);
        assertThat(load.work()).isGreaterThan(0.9 * 2 * 60_000);
        assertThat(metastore.mostRunning).isLessThanOrEqualTo(12);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void callersShareTheMetastoresTimeWhateverTheirConnectionsAndCalls(long seed) {
        SimulatedMetastore metastore = new SimulatedMetastore(2, seed);
        Looper many = metastore.loop("many", 100, SMALL, Cost.NONE, 10);
        Looper few = metastore.loop("few", 8, SMALL, Cost.NONE, 10);
        Looper slow = metastore.loop("slow", 8, "get_all_tables", Cost.NONE, 50);
        metastore.run(10);
        metastore.forgetResults();

        metastore.run(30);

        assertThat(few.work() / many.work()).isBetween(0.8, 1.25);
        assertThat(slow.work() / many.work()).isBetween(0.8, 1.25);
    }

    @Test
    void eachPriorityGetsFourTimesTheOneBelow() {
        SimulatedMetastore metastore = new SimulatedMetastore(2, 1);
        Looper low = metastore.loop("low", 20, SMALL, Cost.NONE, 10);
        Looper normal = metastore.loop("normal", 20, SMALL, Cost.NONE, 10);
        low.weight = 1;

        metastore.run(20);

        assertThat(normal.work() / low.work()).isBetween(3.5, 4.5);
    }

    @Test
    void aCallersSmallCallsAndSlowCommitsPassItsOwnLargeReads() {
        SimulatedMetastore metastore = new SimulatedMetastore(2, 1);
        metastore.loop("trino", 64, LISTING, THOUSAND, 300);
        Looper small = metastore.loop("trino", 1, SMALL, Cost.NONE, 5);
        Looper commits = metastore.loop("trino", 1, "alter_table", Cost.NONE, 300);

        metastore.run(30);

        assertThat(small.worst()).isLessThan(100);
        assertThat(commits.worst()).as("a round of the reads takes ten seconds").isLessThan(5000);
    }

    @ParameterizedTest
    @CsvSource({"200, 0.1", "200, 0.8", "64, 0.5"})
    void theLimitGrowsToWhatALargeMetastoreServes(int cores, double noise) {
        SimulatedMetastore metastore = new SimulatedMetastore(cores, 1);
        metastore.noise = noise;
        Looper load = metastore.loop("user#", cores, SMALL, Cost.NONE, 50);

        metastore.run(40);

        assertThat(load.work()).isGreaterThan(0.9 * cores * 40_000);
    }

    @Test
    void theLimitFollowsAMetastoreThatLosesAndRegainsItsCores() {
        SimulatedMetastore metastore = new SimulatedMetastore(64, 1);
        Looper load = metastore.loop("job", 100, SMALL, Cost.NONE, 20);
        metastore.run(5);

        metastore.cores = 2;
        metastore.run(10);
        assertThat(metastore.scheduler.seats()).isLessThanOrEqualTo(8);

        metastore.cores = 64;
        metastore.run(2);
        metastore.forgetResults();
        metastore.run(5);
        assertThat(load.work()).isGreaterThan(0.9 * 64 * 5000);
    }

    @Test
    void timesLearnedFromAColdMetastoreAreCorrectedUnderLoad() {
        SimulatedMetastore metastore = new SimulatedMetastore(2, 1);
        metastore.speed = 0.02;
        metastore.loop("job", 64, SMALL, Cost.NONE, 4);
        metastore.run(3);
        metastore.speed = 1;

        metastore.run(5);
        assertThat(metastore.scheduler.seats()).isLessThanOrEqualTo(16);

        metastore.run(20);
        assertThat(metastore.scheduler.seats()).isLessThanOrEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"admin", "admin#"})
    void longDdlDoesNotTakeEverySeat(String users) {
        SimulatedMetastore metastore = new SimulatedMetastore(2, 1);
        metastore.noise = 0;
        metastore.loop(users, 30, "drop_table", Cost.NONE, 90_000).usesCores = false;
        metastore.run(10);
        assertThat(metastore.mostRunning).isLessThanOrEqualTo(2 * SeatLimit.FLOOR);
        Looper bystander = bystander(metastore);
        Looper listing = metastore.loop("analyst", 1, LISTING, THOUSAND, 300);

        metastore.run(10);

        assertThat(bystander.worst()).isLessThan(20);
        assertThat(listing.worst()).isLessThan(2500);
    }

    @Test
    void hugeCallsRunOneAtATimeBesideOthersAndNoneStarves() {
        SimulatedMetastore metastore = new SimulatedMetastore(32, 1);
        Looper medium = metastore.loop("user#", 30, LISTING, new Cost(10 << 20, 7000, true, false), 200);
        Looper huge =
                metastore.loop("export#", 2, LISTING, new Cost(Long.MAX_VALUE, Long.MAX_VALUE, true, false), 3000);

        metastore.run(60);

        assertThat(huge.millis).hasSizeBetween(4, 22);
        assertThat(huge.refused + medium.refused).isZero();
        assertThat(medium.worst()).isLessThan(15_000);
        assertThat(metastore.mostBytes).isLessThanOrEqualTo(metastore.maxBytes);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void inARandomMixEveryCallerIsServedAndNothingLeaks(long seed) {
        Random random = new Random(seed);
        SimulatedMetastore metastore = new SimulatedMetastore(1 + random.nextInt(16), seed);
        List<String> methods = List.of(SMALL, LISTING, "alter_table", "heartbeat", "a_new_method");
        for (int i = 0; i < 8; i++) {
            Cost cost = new Cost(1L << random.nextInt(28), 1L << random.nextInt(17), random.nextBoolean(), true);
            Looper looper = metastore.loop(
                    "user" + random.nextInt(6),
                    1 + random.nextInt(6),
                    methods.get(random.nextInt(methods.size())),
                    cost,
                    1 + random.nextInt(100));
            looper.weight = 1 << (2 * random.nextInt(3));
            looper.observed = random.nextInt(8) == 0;
            looper.leavesPerStep = random.nextInt(3) == 0 ? 0.001 : 0;
        }
        metastore.run(20);
        metastore.maxBytes = 1L << (20 + random.nextInt(8));
        metastore.maxPartitions = 1L << random.nextInt(17);
        metastore.forgetResults();
        metastore.run(60);
        assertThat(metastore.loopers)
                .filteredOn(looper -> looper.leavesPerStep == 0 && looper.millis.isEmpty())
                .as("starved, of %s", metastore.loopers)
                .isEmpty();

        metastore.loopers.forEach(looper -> looper.stopped = true);
        metastore.run(40);

        UpstreamScheduler scheduler = metastore.scheduler;
        assertThat(List.of(scheduler.running(), scheduler.bytesInFlight(), scheduler.partitionsInFlight(), (long)
                        scheduler.waiting()))
                .containsOnly(0L);
        assertThat(scheduler.callers()).isEmpty();
    }

    @Test
    void callersAreRankedByTheirShareOfTheMetastoresTime() {
        SimulatedMetastore metastore = new SimulatedMetastore(64, 1);
        metastore.loop("light", 1, SMALL, Cost.NONE, 10);
        metastore.loop("heavy", 3, LISTING, THOUSAND, 500);

        metastore.run(30);

        List<CallerLoad> callers = metastore.scheduler.callers();
        assertThat(callers).map(load -> load.caller().user()).containsExactly("heavy", "light");
        assertThat(callers.get(0).share()).isBetween(0.7, 0.8);
        assertThat(callers.get(1).callsPerSecond()).isBetween(85.0, 105.0);
    }

    @Test
    void aBystanderThatOthersHaveSlowedKeepsItsSpareSeat() {
        SimulatedMetastore metastore = new SimulatedMetastore(2, 1);
        Looper bystander = metastore.loop("bystander", 1, "get_partitions_by_filter", Cost.NONE, 150);
        bystander.pauseMillis = 200;
        metastore.run(2);
        metastore.loop("user#", 64, "get_num_partitions_by_filter", Cost.NONE, 2000);

        metastore.run(20);
        metastore.forgetResults();

        metastore.run(40);

        assertThat(bystander.millis).hasSizeGreaterThan(20);
        assertThat(bystander.worst()).isLessThan(3000);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void heavyCallsThatAreFirstSeenWhileTheLimitIsHighSoonLowerIt(long seed) {
        SimulatedMetastore metastore = new SimulatedMetastore(2, seed);
        Looper light = metastore.loop("job", 40, SMALL, Cost.NONE, 50);
        light.usesCores = false;
        metastore.run(3);
        assertThat(metastore.scheduler.seats()).isGreaterThan(30);
        light.stopped = true;
        metastore.loop("user#", 64, LISTING, THOUSAND, 100);
        metastore.run(15);
        Looper bystander = bystander(metastore);

        metastore.run(10);

        assertThat(metastore.scheduler.seats()).isLessThanOrEqualTo(12);
        assertThat(bystander.worst()).isLessThan(40);
    }
}
