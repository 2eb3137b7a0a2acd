package io.hmsguard.split;

import io.hmsguard.sandbox.HiveVersion;

class Hive4SplitIT extends SplitContract {
    Hive4SplitIT() throws Exception {
        super(HiveVersion.HIVE_4_0, "4.0.1");
    }
}
