package io.hmsguard.freshness;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.AvroTables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes to a table that a REFRESH does not show to Impala, or that Impala sees otherwise than Hive. */
class TableChangesTest extends WithManualClock {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private void makeAgain(int later) throws Exception {
        int created = metastore.catalog.table(DB, name).getCreateTime();
        synchronized (metastore.catalog) {
            metastore.catalog.drop_table(DB, name, false);
            metastore.catalog.create_table(table);
            table.setCreateTime(created + later);
            metastore.catalog.alter_table(DB, name, table);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void aTableThatIsMadeAgainAsIcebergAroundTheGuardIsInvalidated(int secondsLater) throws Exception {
        watch(NO_FILES);
        table.putToParameters("table_type", "ICEBERG");

        makeAgain(secondsLater);

        advanceUntil(SECOND, () -> assertThat(impala.statements()).containsExactly(INVALIDATE));
        advanceUntil(() -> assertThat(impala.isIceberg(name)).isTrue());
    }

    @Test
    void soIsOneThatIsMadeAgainWithOtherKeysWhileTheGuardIsDown() throws Exception {
        watch(NO_FILES);
        rig.stop();
        setKeys("month string");
        makeAgain(5);

        rig.start();

        advanceUntil(() -> assertThat(impala.statements()).containsExactly(INVALIDATE));
    }

    @Test
    void soIsOneThatIsConvertedToIcebergThroughTheGuard() throws Exception {
        watch(NO_FILES);

        AvroTables.setParameter(rig.api(), name, "table_type", "ICEBERG");

        advanceUntil(() -> assertThat(impala.isIceberg(name)).isTrue());
    }

    @Test
    void theSchemaInTheSerdesPropertiesIsFollowedThoughHiveReadsAnother() throws Exception {
        Path forImpala = Files.writeString(folder.resolve("impala.avsc"), V1);
        table.putToParameters(URL_KEY, "file:" + Files.writeString(folder.resolve("hive.avsc"), V1));
        table.getSd().getSerdeInfo().setParameters(Map.of(URL_KEY, "file:" + forImpala));
        watch(NO_FILES);
        advanceUntil(() -> assertThat(rig.admin.metric("schema_checks_total{result=\"unchanged\""))
                .isGreaterThan(4));

        Files.writeString(forImpala, V2);
        advanceUntil(() -> assertThat(impala.columns(name)).containsExactly("id", "note"));

        table = metastore.catalog.table(DB, name).deepCopy();
        table.getSd().getSerdeInfo().setParameters(Map.of(URL_KEY, "file:" + folder.resolve("hive.avsc")));
        metastore.catalog.alter_table(DB, name, table);
        advanceUntil(SECOND, () -> assertThat(impala.columns(name)).containsExactly("id"));
    }
}
