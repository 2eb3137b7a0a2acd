package io.hmsguard.cli;

import io.hmsguard.sandbox.HiveVersion;
import org.junit.jupiter.api.Tag;

@Tag("engines")
class Hive3DoctorIT extends DoctorContract {
    Hive3DoctorIT() {
        super(HiveVersion.HIVE_3_1);
    }
}
