package io.hmsguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DatasetLocationsTest {
    @ParameterizedTest
    @ValueSource(strings = {"5", "05"})
    void aPartitionsOwnLocationIsNotRegisteredAsAnother(String hour, @TempDir Path folder) throws Exception {
        Path file = Files.writeString(
                folder.resolve("dataset.yaml"),
                "{table: risk.t, location: 'file:%s/t', format: text, columns: id bigint, partition-by: [h int]}"
                        .formatted(folder));
        try (ScriptedMetastore metastore = new ScriptedMetastore()) {
            Object[] apply = {"dataset", "apply", "--metastore", Loopback.uri(metastore.port()), file};
            assertThat(Invocation.of(apply).status()).isZero();
            Partition moved = metastore.catalog.append_partition("risk", "t", List.of(hour));
            moved.getSd().setLocation("file:" + Files.createDirectories(folder.resolve("t/h=6")));
            metastore.catalog.alter_partition("risk", "t", moved);
            Files.createDirectories(folder.resolve("t/h=07"));

            assertThat(Invocation.of(apply).status()).isZero();

            assertThat(metastore.catalog.get_partition_names("risk", "t", Metastores.ALL))
                    .containsExactly("h=" + hour, "h=7");
        }
    }
}
