package io.hmsguard.freshness;

import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the guard does when Impala answers with an error. */
class StatementFailuresTest extends WithManualClock {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private void alterTable() throws Exception {
        AvroTables.setParameter(rig.api(), name, "touched", "yes");
    }

    /** Long enough for a failure to count as lasting, and then for it to be tried again twice. */
    private void awaitLastingFailure() {
        advanceUntil(() -> assertThat(impala.statements()).isNotEmpty());
        pass(Duration.ofMinutes(1));
        int sent = impala.statements().size();
        advanceUntil(
                Duration.ofSeconds(10),
                () -> assertThat(impala.statements().size() > sent + 3
                                || impala.statements().contains(INVALIDATE))
                        .isTrue());
    }

    private Path useSchemaFile(Path file) throws Exception {
        table.putToParameters(URL_KEY, "file:" + file);
        return Files.writeString(file, V1);
    }

    @ParameterizedTest
    @CsvSource({
        "Loading file and block metadata for 3 paths for table t: failed to load 1 paths., true",
        "Loading file and block metadata for 3 paths for table t: failed to load 1 paths., false",
        "Failed to load primary keys/foreign keys for table: t, true",
        "Unsupported type 'uniontype<int>' in column 'c' of table 't', false",
        "Failed to load metadata for table: t, true",
        "A text of some later Impala, false"
    })
    void aTableWhoseLoadHasFailedIsInvalidated(String why, boolean onePartition) throws Exception {
        watch(NO_FILES);
        impala.failToLoad(name, why);

        if (onePartition) {
            rig.api().add_partition(partition("1", "a"));
        } else {
            alterTable();
        }

        advanceUntil(SECOND, () -> assertThat(impala.columns(name)).containsExactly("id"));
        rig.admin.awaitMetric("freshness_pending", 0);
        assertThat(impala.statements()).containsOnlyOnce(INVALIDATE);
    }

    @Test
    void afterTheInvalidationImpalaSeesTheNewPartitionsFiles() throws Exception {
        watch(NO_FILES);
        impala.failToLoad(name, "Failed to load metadata for table: risk." + name);

        rig.api().add_partition(partition("1", "a"));

        advanceUntil(SECOND, () -> assertThat(impala.files(name)).containsExactly("day=d/hour=1:a.avro"));
    }

    @Test
    void aPassingFailureOfAHealthyTableIsOnlyTriedAgain() throws Exception {
        watch(NO_FILES);
        impala.blindRefreshes.set(2);

        alterTable();

        advanceUntil(() -> assertThat(impala.statements()).hasSizeGreaterThan(1));
        assertThat(impala.statements()).containsOnly("REFRESH t");
        advanceUntil(() -> assertThat(impala.statements()).hasSize(3));
        rig.admin.awaitMetric("freshness_pending", 0);
        rig.admin.awaitMetric("freshness_failing", 0);
        assertThat(impala.statements()).containsOnly("REFRESH t");
    }

    @Test
    void aLastingOneIsInvalidatedButNotWhileTheMetastoreIsFailing() throws Exception {
        watch(NO_FILES);
        impala.blindRefreshes.set(Integer.MAX_VALUE);
        alterTable();

        try (AutoCloseable away = metastore.on("get_table.*", ScriptedMetastore.fails(new MetaException("away")))) {
            awaitLastingFailure();
            assertThat(impala.statements()).containsOnly("REFRESH t");
        }

        advanceUntil(SECOND, () -> assertThat(impala.statements()).contains(INVALIDATE));
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true"})
    void aTableIsNotInvalidatedWhileItsSchemaFileIsFailing(boolean belowRoots, boolean partitioned) throws Exception {
        if (!partitioned) {
            setKeys();
        }
        Path schema = useSchemaFile(folder.resolve("1.avsc"));
        watch(NO_FILES);
        if (!belowRoots) {
            rig.setPolicy(policy(NO_FILES).replaceFirst("schemas: .*\n", ""));
        }
        Files.writeString(schema, "{\"type\": ");

        alterTable();

        awaitLastingFailure();
        assertThat(impala.statements()).doesNotContain(INVALIDATE);
        assertThat(impala.columns(name)).containsExactly("id");
        assertThat(page()).contains("SchemaParseException");

        Files.writeString(schema, V2);
        advanceUntil(SECOND, () -> assertThat(impala.columns(name)).containsExactly("id", "note"));
        assertThat(impala.statements()).doesNotContain(INVALIDATE);
    }

    @Test
    void aTableThatFailedToLoadForItsSchemaIsInvalidatedOnceThatIsMended() throws Exception {
        Path schema = useSchemaFile(folder.resolve("1.avsc"));
        watch(NO_FILES);
        Files.delete(schema);
        impala.failToLoad(name, "Failed to load metadata for table: t\nCAUSED BY: Invalid avro.schema.url");
        alterTable();
        awaitLastingFailure();
        assertThat(impala.statements()).doesNotContain(INVALIDATE);

        Files.writeString(schema, V2);

        advanceUntil(SECOND, () -> assertThat(impala.columns(name)).containsExactly("id", "note"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void aPartitionThatKeepsFailingHoldsUpNoOtherAndCostsImpalaNoTable(int others) throws Exception {
        watch(NO_FILES);
        impala.unreadable.add(url("bad"));
        rig.api().add_partition(partition("bad", "bad"));
        awaitLastingFailure();
        int sent = impala.statements().size();
        advanceUntil(SECOND, () -> assertThat(impala.statements()).hasSizeGreaterThan(sent));
        List<Partition> good = new ArrayList<>();
        for (int hour = 0; hour < others; hour++) {
            good.add(partition("" + hour, "good" + hour));
        }

        rig.api().add_partitions(good);

        Instant written = rig.clock.instant();
        advanceUntil(() -> assertThat(impala.files(name)).hasSize(others));
        assertThat(rig.clock.instant()).isBefore(written.plusSeconds(15));
        rig.admin.awaitMetric("freshness_pending", 1);
        assertThat(page()).contains("failed to load 1 paths");

        impala.unreadable.clear();
        advanceUntil(SECOND, () -> assertThat(impala.files(name)).hasSize(others + 1));
        rig.admin.awaitMetric("freshness_failing", 0);
        assertThat(impala.statements()).doesNotContain(INVALIDATE);
    }

    @Test
    void aLoadedTableWithNoKeysIsKeptWhileItsFilesCannotBeListed() throws Exception {
        setKeys();
        roll("a.avro");
        watch(NO_FILES);
        impala.unreadable.add(table.getSd().getLocation());

        alterTable();

        awaitLastingFailure();
        assertThat(impala.statements()).containsOnly("REFRESH t");
        assertThat(impala.files(name)).containsExactly(":a.avro");
    }
}
