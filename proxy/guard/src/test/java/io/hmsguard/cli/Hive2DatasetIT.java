package io.hmsguard.cli;

import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.testing.Metastores;
import org.junit.jupiter.api.Tag;

@Tag("engines")
class Hive2DatasetIT extends DatasetContract {
    @Override
    Metastore metastore() {
        return Metastores.of(HiveVersion.HIVE_2_3);
    }
}
