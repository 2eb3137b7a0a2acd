package io.hmsguard.partition;

import io.hmsguard.sandbox.HiveVersion;

class Hive2ListingIT extends OlderListingContract {
    Hive2ListingIT() throws Exception {
        super(HiveVersion.HIVE_2_3, "2.3.10");
    }
}
