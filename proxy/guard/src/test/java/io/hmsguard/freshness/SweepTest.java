package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What only a sweep finds. */
class SweepTest extends WithRolledTable {
    @ParameterizedTest
    @CsvSource({"t/h=5, data and more", "t/h=5, d", "elsewhere, data and more"})
    void aFileThatGrowsOrShrinksInAFolderWhoseTimeStaysIsRefreshed(String location, String text) throws Exception {
        addPartition("5", location);
        Disk.backdate(roll(location + "/1.avro"));
        Disk.backdate(url(location));
        watch("watch: push, sweep-interval: 100ms");
        eventually(
                () -> assertThat(rig.admin.metric("scans_total{kind=\"sweep\"")).isGreaterThan(6));
        assertThat(statements).isEmpty();

        Files.writeString(folder.resolve(location + "/1.avro"), text);

        eventually(() -> assertThat(statements).containsOnly(refresh(5)));
    }

    @Test
    void aTableThatWasBeingWrittenBeforeItsRuleIsRefreshedOnceAndAnIdleOneIsNot() throws Exception {
        metastore.catalog.create_table(draft("idle"));
        Disk.backdate(roll("idle/h=1/1.avro"));
        addPartition("5", "t/h=5");
        roll("t/h=5/1.avro");
        roll("t/h=6/1.avro");
        for (String file : new String[] {"t/h=5/1.avro", "t/h=6/1.avro"}) {
            Files.setLastModifiedTime(
                    folder.resolve(file), FileTime.from(Instant.now().minus(Duration.ofHours(3))));
        }

        watchOnManualClock(ADD);

        asTimePasses(() -> assertThat(statements).isNotEmpty());
        Instant later = rig.clock.instant().plusSeconds(20);
        asTimePasses(() -> assertThat(rig.clock.instant()).isAfter(later));
        assertThat(statements).containsExactly("REFRESH t");
        assertThat(partitions()).containsExactly("h=5");
    }
}
