package io.hmsguard.split;

import io.hmsguard.sandbox.HiveVersion;
import org.junit.jupiter.api.Tag;

@Tag("engines")
class Hive3SplitIT extends SplitContract {
    Hive3SplitIT() throws Exception {
        super(HiveVersion.HIVE_3_1, "3.1.3");
    }
}
