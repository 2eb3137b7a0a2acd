package io.hmsguard.split;

import io.hmsguard.sandbox.HiveVersion;
import org.junit.jupiter.api.Tag;

@Tag("engines")
class Hive2SplitIT extends SplitContract {
    Hive2SplitIT() throws Exception {
        super(HiveVersion.HIVE_2_3, "2.3.10");
    }
}
