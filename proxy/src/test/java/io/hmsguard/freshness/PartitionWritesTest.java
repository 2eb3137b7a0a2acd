package io.hmsguard.freshness;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Which statement a write to partitions causes. */
class PartitionWritesTest extends WithManualClock {
    @Test
    void aNewPartitionIsRefreshedAlone() throws Exception {
        watch(NO_FILES);

        rig.api().add_partition(partition("1", "a"));

        awaitVisible("day=d/hour=1:a.avro");
        assertThat(impala.statements()).containsExactly(refreshOf(1));
    }
}
