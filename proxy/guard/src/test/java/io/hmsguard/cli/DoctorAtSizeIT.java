package io.hmsguard.cli;

import static io.hmsguard.cli.DoctorContract.assertBounded;
import static io.hmsguard.cli.DoctorContract.distinct;
import static io.hmsguard.cli.DoctorContract.doctor;
import static io.hmsguard.cli.DoctorContract.kinds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Programs;
import io.hmsguard.testing.Schemas;
import io.hmsguard.testing.SharedHdfs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With every default, on PostgreSQL and HDFS. */
@Tag("engines")
class DoctorAtSizeIT {
    @Test
    void aTableOfMoreThanAPageIsCountedExactlyAndOneAtTheLimitIsFine(@TempDir Path warehouse) throws Exception {
        Programs.required("PostgreSQL", Postgres.findPrograms());
        try (Postgres postgres = Postgres.start()) {
            postgres.seed(new SampleTable("risk", "large", 34, 1000, 1), warehouse);
            postgres.seed(new SampleTable("risk", "limit", 10, 1000, 1), warehouse);
            try (Metastore metastore = Metastore.start(postgres, Metastore.QUICK_START, Map.of());
                    Tap tap = new Tap(metastore.port());
                    Client client = Client.connect(metastore.port())) {
                List<String> names = client.api().get_partition_names("risk", "large", Metastores.ALL);

                JsonNode report = doctor(tap.port(), "*", "--json").json();

                assertThat(report.get("partitions").asLong()).isEqualTo(44_000);
                assertThat(kinds(report.get("findings")))
                        .containsExactly(
                                "error large missing-folder",
                                "error limit missing-folder",
                                "warning large too-many-partitions");
                assertThat(report.at("/findings/2/keys").toString())
                        .isEqualTo("[{\"name\":\"desk\",\"values\":34},{\"name\":\"day\",\"values\":1000}]");
                assertThat(report.at("/findings/2/layouts"))
                        .extracting(
                                it -> it.get("description").asText(),
                                it -> it.get("partitions").asLong())
                        .contains(
                                tuple("without desk", distinct(names, ".*/", "")),
                                tuple("day to months", distinct(names, "-\\d\\d$", "")),
                                tuple("day to years", distinct(names, "-.*", "")));
                assertBounded(tap.calls(), 30_000);
                assertThat(tap.partitionsServed()).isEqualTo(600);
            }
        }
    }

    @Test
    void itReadsSchemasAndFoldersOnHdfsByTheSitesConfiguration(@TempDir Path folder) throws Exception {
        String root = SharedHdfs.newFolder();
        SharedHdfs.write(root + "/2.avsc", Schemas.V2);
        SharedHdfs.write(root + "/events/day=1/events.avro.tmp", "open");
        SharedHdfs.write(root + "/events/day=2/events.avro", "rolled");
        Path settings = Files.writeString(folder.resolve("settings.yaml"), SharedHdfs.setting());
        try (OwnDatabase db = new OwnDatabase(Metastores.hive4(), "doctor_hdfs", folder)) {
            Table table = db.draft("events", "day string");
            table.getSd().setLocation(SharedHdfs.get().url(root + "/events"));
            table.putToParameters(Schemas.URL_KEY, root + "/2.avsc");
            db.store(table, OwnDatabase.partition(table, "1"));

            Invocation run = doctor(Metastores.hive4().port(), "doctor_hdfs.*", "--json", "--config", settings);

            assertThat(kinds(run.json().get("findings")))
                    .containsExactly(
                            "error events files-in-use",
                            "warning events column-drift",
                            "warning events folders-without-partition");
        }
    }
}
