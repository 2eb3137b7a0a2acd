package io.hmsguard.partition;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.HiveVersion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class Hive4ListingIT extends ListingContract {
    Hive4ListingIT() throws Exception {
        super(HiveVersion.HIVE_4_0, "4.0.1");
    }

    @Test
    void aWildcardInASpecIsCountedAsTheListingWouldMatchIt() throws Exception {
        assertThat(direct.api().get_partitions_ps(DB, "big", List.of("desk00_"), ALL))
                .hasSize(50);

        assertRefused(() -> guarded.api().get_partitions_ps(DB, "big", List.of("desk00_"), ALL));
    }

    @Test
    void aLongListOfNamesIsJudgedByThoseThatExist() throws Exception {
        List<String> names = new ArrayList<>(BIG.partitionNames().subList(0, 10));
        names.addAll(Collections.nCopies(20, names.get(0)));
        IntStream.range(0, 20).forEach(i -> names.add("desk=new/day=" + i));

        assertThat(guarded.api().get_partitions_by_names(DB, "big", names)).hasSize(10);

        names.add(BIG.partitionNames().get(10));
        assertRefused(() -> guarded.api().get_partitions_by_names(DB, "big", names));
    }

    @Test
    void aMaximumOfZeroIsServed() throws Exception {
        assertThat(guarded.api().get_partitions(DB, "big", (short) 0)).isEmpty();
    }
}
