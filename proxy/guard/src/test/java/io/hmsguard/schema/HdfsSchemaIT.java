package io.hmsguard.schema;

import static io.hmsguard.testing.AvroTables.columnNames;
import static io.hmsguard.testing.AvroTables.read;
import static io.hmsguard.testing.AvroTables.withUrl;
import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.SharedHdfs;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.junit.jupiter.api.Test;

class HdfsSchemaIT {
    @Test
    void everyFormOfAUrlOnAnHaNameIsOneFileReadOnceUntilItChanges() throws Exception {
        String folder = SharedHdfs.newFolder();
        String file = folder + "/schemas/1.avsc";
        String outside = folder + "/private.avsc";
        SharedHdfs.write(file, V1);
        SharedHdfs.write(outside, V1);
        try (Rig rig = new Rig(Metastores.hive4(), "", SharedHdfs.setting())) {
            rig.setPolicy("version: 1\nschemas: {roots: 'hdfs://prod" + folder + "/schemas/', inline: true}");
            ThriftHiveMetastore.Client api = rig.api();
            List<String> tables = List.of(
                    withUrl("hdfs://prod" + file),
                    withUrl("hdfs://" + file),
                    withUrl(file),
                    withUrl("HDFS://prod:8020" + file));

            eventually(
                    () -> assertThat(read(api, tables.get(0)).getParameters()).containsKey(LITERAL_KEY));
            for (String table : tables) {
                assertThat(columnNames(api, table)).containsExactly("id");
            }
            assertThat(read(api, withUrl(folder + "/schemas/../private.avsc")).getParameters())
                    .doesNotContainKey(LITERAL_KEY);
            rig.clock.advance(Duration.ofSeconds(10));
            rig.admin.awaitMetric("schema_checks_total{result=\"unchanged\"", 1);
            assertThat(SharedHdfs.get().openersOf(file)).hasSize(1);
            assertThat(SharedHdfs.get().openersOf(outside)).isEmpty();

            SharedHdfs.write(file, V2);
            rig.clock.advance(Duration.ofSeconds(10));
            eventually(() -> assertThat(columnNames(api, tables.get(2))).containsExactly("id", "note"));
        }
    }
}
