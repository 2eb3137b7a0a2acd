package io.hmsguard.cli;

import io.hmsguard.sandbox.HiveVersion;
import org.junit.jupiter.api.Tag;

@Tag("engines")
class Hive2DoctorIT extends DoctorContract {
    Hive2DoctorIT() {
        super(HiveVersion.HIVE_2_3);
    }
}
