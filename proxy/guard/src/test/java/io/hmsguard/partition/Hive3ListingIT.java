package io.hmsguard.partition;

import io.hmsguard.sandbox.HiveVersion;

class Hive3ListingIT extends OlderListingContract {
    Hive3ListingIT() throws Exception {
        super(HiveVersion.HIVE_3_1, "3.1.3");
    }
}
