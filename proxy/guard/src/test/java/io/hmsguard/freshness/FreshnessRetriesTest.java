package io.hmsguard.freshness;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.store.Store;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A failure on the way to Impala must lose no work, hold up no other work, and cause no harmful statement. */
class FreshnessRetriesTest extends WithManualClock {
    private static final Duration SECOND = Duration.ofSeconds(1);

    @Test
    void anUnpartitionedTableIsNotInvalidatedForASchemaThatTheGuardCannotCheck() throws Exception {
        setKeys();
        Path schema = Files.writeString(folder.resolve("1.avsc"), V1);
        table.putToParameters(URL_KEY, "file:" + schema);
        watch(NO_FILES);
        rig.setPolicy(policy(NO_FILES).replaceFirst("schemas: .*\n", ""));
        Files.writeString(schema, "{");

        AvroTables.setParameter(rig.api(), name, "touched", "yes");

        advanceUntil(
                Duration.ofSeconds(10), () -> assertThat(impala.statements()).hasSizeGreaterThan(6));
        assertThat(impala.statements()).containsOnly("REFRESH t");
        assertThat(impala.columns(name)).containsExactly("id");
    }

    @Test
    void aPartitionWhoseStatementKeepsTimingOutStarvesNoOther() throws Exception {
        CountDownLatch end = new CountDownLatch(1);
        AtomicInteger tries = new AtomicInteger();
        coordinator.close();
        coordinator = new Coordinator(0, (sql, options) -> {
            if (!sql.contains("'slow'")) {
                return impala.analyse(sql, options);
            }
            tries.incrementAndGet();
            return () -> end.await(2, TimeUnit.MINUTES);
        });
        try {
            watch(NO_FILES);
            rig.api().add_partition(partition("slow", "slow"));
            advanceUntil(() -> assertThat(tries).hasPositiveValue());
            rig.clock.advance(SECOND);

            rig.api().add_partition(partition("1", "quick"));

            advanceUntil(
                    Duration.ofMinutes(5), () -> assertThat(impala.statements()).contains(refreshOf(1)));
        } finally {
            end.countDown();
        }
    }

    @Test
    void writesStayBufferedAfterAnUnexpectedFailureOfTheStore() {
        Store broken = new Store() {
            @Override
            public <T> T read(Function<Handle, T> query) {
                throw new IllegalStateException("broken");
            }

            @Override
            public <T> T update(Function<Handle, T> change) {
                return read(change);
            }
        };
        InstantSource clock = InstantSource.fixed(Instant.EPOCH);
        WriteBuffer buffer = new WriteBuffer(broken, new RefreshQueue(true, clock), new Metrics(), clock);
        buffer.add(Effect.on(TableName.fromText("risk.t"), Effect.Kind.TABLE), false, clock.instant());

        assertThatThrownBy(buffer::flush).hasMessage("broken");

        // An empty buffer would not call the store at all.
        assertThatThrownBy(buffer::flush).hasMessage("broken");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMovedPartitionIsWatchedAlthoughItsFirstRereadFails(boolean hangUp) throws Exception {
        store(table);
        metastore.catalog.add_partition(partition("1", "old"));
        impala.load(name);
        startGuard("sweep-interval: 24h");
        advanceUntil(() -> assertThat(metastore.methods()).anyMatch(it -> it.startsWith("get_partitions_by_names")));
        pass(SECOND);
        Partition moved = partition("1", "old");
        moved.getSd().setLocation("file:" + folder.resolve("elsewhere"));
        metastore.forgetCalls();

        try (AutoCloseable failing = metastore.on(
                "get_partition(_req)?",
                hangUp ? ScriptedMetastore.HANG_UP : ScriptedMetastore.fails(new MetaException("away")))) {
            rig.api().alter_partition(DB, name, moved);
            advanceUntil(() -> assertThat(metastore.methods())
                    .filteredOn(it -> it.matches("get_partition(_req)?"))
                    .hasSizeGreaterThan(2));
            advanceUntil(() -> assertThat(impala.statements()).contains(refreshOf(1)));
        }
        Disk.roll(moved.getSd().getLocation() + "/new.avro");

        advanceUntil(
                Duration.ofMillis(200),
                () -> assertThat(impala.files(name)).singleElement().asString().endsWith("new.avro"));
    }

    @Test
    void compressedNamesComeBackWholeAndInOrder() {
        List<String> names =
                IntStream.range(0, 120_000).mapToObj(i -> "city=Zürich/n=" + i).toList();
        CompressedNames compressed = new CompressedNames();

        names.forEach(compressed::add);

        assertThat(Lists.newArrayList(compressed.read())).isEqualTo(names);
    }

    @Test
    void aDropThatTheMetastoreDeniesCausesNoStatement() throws Exception {
        watch(NO_FILES);
        metastore.once(
                "drop_partition",
                ScriptedMetastore.fails(new MetaException("Permission denied: user=ann, access=WRITE")));
        assertThatThrownBy(() -> rig.api().drop_partition(DB, name, List.of("d", "0"), true))
                .hasMessageContaining("Permission denied");

        rig.api().add_partition(partition("1", "later"));

        advanceUntil(() -> assertThat(impala.statements()).contains(refreshOf(1)));
        rig.admin.awaitMetric("freshness_pending", 0);
        assertThat(impala.statements()).containsExactly(refreshOf(1));
    }
}
