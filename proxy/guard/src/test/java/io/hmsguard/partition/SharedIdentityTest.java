package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Queries that share a caller, on a table of 20 desks and 200 days under a limit of 500. */
class SharedIdentityTest {
    private static final int LIMIT = 500;
    private static final SampleTable TABLE = new SampleTable(DB, "trades", 20, 200, 1);
    private static final List<String> NAMES = TABLE.partitionNames();

    /** How an engine fetches by name. */
    enum Style {
        /** In batches that double from 10 to 100, each on a new connection. */
        TRINO,
        /** In batches of 100, each on a new connection. */
        EVEN_BATCHES,
        /** In batches of 100, on the connection that listed the names. */
        HIVE
    }

    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(TABLE);

    @AutoClose
    private final Rig rig = new Rig(metastore, "max-partitions: " + LIMIT, "");

    SharedIdentityTest() throws Exception {}

    private final class Query {
        final Style style;
        final Deque<List<String>> batches = new ArrayDeque<>();
        Client listing;
        int fetched;
        boolean refused;

        Query(Style style, List<String> names) {
            this.style = style;
            List<String> rest = names;
            for (int size = style == Style.TRINO ? 10 : 100; !rest.isEmpty(); size = Math.min(100, 2 * size)) {
                batches.add(rest.subList(0, Math.min(size, rest.size())));
                rest = rest.subList(batches.getLast().size(), rest.size());
            }
        }

        /** Makes its next call, and returns whether it has more. */
        boolean step() throws Exception {
            if (listing == null) {
                listing = rig.connect();
                listing.api().get_partition_names(DB, "trades", ALL);
            } else {
                try (Client another = style == Style.HIVE ? null : rig.connect()) {
                    fetched += (another == null ? listing : another)
                            .api()
                            .get_partitions_by_names(DB, "trades", batches.removeFirst())
                            .size();
                } catch (MetaException refusal) {
                    refused = true;
                }
            }
            if (refused || batches.isEmpty()) {
                listing.close();
                return false;
            }
            return true;
        }
    }

    private static List<String> days(int first, int count) {
        return NAMES.stream()
                .filter(name -> {
                    String day = name.substring(name.lastIndexOf('=') + 1);
                    return day.compareTo(SampleTable.day(first)) >= 0
                            && day.compareTo(SampleTable.day(first + count)) < 0;
                })
                .toList();
    }

    private static void runInTurns(List<Query> queries) throws Exception {
        Deque<Query> running = new ArrayDeque<>(queries);
        while (!running.isEmpty()) {
            Query next = running.removeFirst();
            if (next.step()) {
                running.addLast(next);
            }
        }
    }

    private static void runInAnyOrder(List<Query> queries, Random random) throws Exception {
        List<Query> running = new ArrayList<>(queries);
        while (!running.isEmpty()) {
            int next = random.nextInt(running.size());
            if (!running.get(next).step()) {
                running.remove(next);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void queriesThatEachFitTheLimitAllPassTogetherAndAgain(Style style) throws Exception {
        for (int run = 0; run < 2; run++) {
            List<Query> queries = List.of(
                    new Query(style, days(0, 25)), new Query(style, days(25, 25)), new Query(style, days(50, 25)));
            runInTurns(queries);
            assertThat(queries).allMatch(query -> query.fetched == LIMIT);
        }
    }

    @ParameterizedTest
    @EnumSource
    void neighbouringQueriesPassOneAfterAnother(Style style) throws Exception {
        for (int first = 0; first < 1800; first += 450) {
            Query query = new Query(style, NAMES.subList(first, first + 450));
            runInTurns(List.of(query));
            assertThat(query.fetched).isEqualTo(450);
        }
    }

    @ParameterizedTest
    @EnumSource
    void queriesThatFitPassInWhateverOrderTheirCallsCome(Style style) throws Exception {
        for (int seed = 0; seed < 10; seed++) {
            Random random = new Random(seed);
            List<Query> queries = new ArrayList<>();
            for (int count = 2 + random.nextInt(4); count > 0; count--) {
                int first = random.nextInt(NAMES.size() - LIMIT);
                queries.add(new Query(
                        style,
                        random.nextBoolean()
                                ? days(random.nextInt(175), 1 + random.nextInt(25))
                                : NAMES.subList(first, first + 300 + random.nextInt(201))));
            }
            runInAnyOrder(queries, random);
            assertThat(queries).as("seed " + seed).noneMatch(query -> query.refused);
            rig.clock.advance(Duration.ofSeconds(random.nextInt(90)));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aScanAmongThemIsStoppedAndTheyAreNot(Style style) throws Exception {
        Query scan = new Query(style, NAMES);
        List<Query> others = List.of(new Query(style, days(0, 20)), new Query(style, days(100, 20)));
        runInTurns(List.of(others.get(0), scan, others.get(1)));

        assertThat(others).noneMatch(query -> query.refused);
        assertThat(scan.refused).isTrue();
        assertThat(scan.fetched).isLessThanOrEqualTo(style == Style.HIVE ? LIMIT : 2 * LIMIT);
    }

    @ParameterizedTest
    @EnumSource(names = {"TRINO", "HIVE"})
    void earlierQueriesGiveAScanNoRoom(Style style) throws Exception {
        for (int i = 0; i < 6; i++) {
            runInTurns(List.of(new Query(style, days(10 * i, i))));
            Query scan = new Query(style, NAMES);
            runInTurns(List.of(scan));
            assertThat(scan.fetched).isLessThanOrEqualTo(LIMIT);
        }
    }

    @Test
    void namesThatANarrowListingMadeFreeStillCountTowardAScan() throws Exception {
        rig.api().get_partition_names_ps(DB, "trades", List.of(SampleTable.desk(0)), ALL);
        Query scan = new Query(Style.TRINO, NAMES);
        runInTurns(List.of(scan));
        assertThat(scan.fetched).isLessThanOrEqualTo(LIMIT);
    }

    @Test
    void aQueryThatEndsInsideARefusedBatchIsNotTakenForItsRetry() throws Exception {
        Query scan = new Query(Style.TRINO, NAMES);
        Query firstDesks = new Query(Style.TRINO, NAMES.subList(0, LIMIT));
        runInTurns(List.of(scan));
        runInTurns(List.of(firstDesks));
        assertThat(scan.refused).isTrue();
        assertThat(firstDesks.fetched).isEqualTo(LIMIT);
    }
}
