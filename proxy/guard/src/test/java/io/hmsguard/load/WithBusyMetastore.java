package io.hmsguard.load;

import io.hmsguard.testing.HeldCalls;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import org.junit.jupiter.api.AutoClose;

/** A guard whose scripted metastore can have all its seats taken by calls that do not end. */
abstract class WithBusyMetastore {
    /** The seats that a metastore starts with. */
    static final int SEATS = 4;

    @AutoClose
    final ScriptedMetastore metastore = Metastores.scripted();

    @AutoClose
    final Rig rig = new Rig(metastore, "", "");

    WithBusyMetastore() throws Exception {}

    void setLoad(String keys) throws Exception {
        rig.setPolicy("{version: 1, load: {" + keys + "}}");
    }

    /** The user "hog" holds them. */
    HeldCalls takeEverySeat() throws Exception {
        HeldCalls held = metastore.hold("get_all_databases");
        for (int i = 0; i < SEATS; i++) {
            rig.as("hog").send_get_all_databases();
        }
        held.awaitArrivals(SEATS);
        return held;
    }
}
