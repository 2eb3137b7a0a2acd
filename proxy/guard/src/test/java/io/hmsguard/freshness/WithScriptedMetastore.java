package io.hmsguard.freshness;

import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The set-up of {@link WithImpala} over a metastore in this JVM, for quick tests. */
abstract class WithScriptedMetastore extends WithImpala {
    ScriptedMetastore metastore;

    @BeforeEach
    void startMetastore() throws Exception {
        metastore = new ScriptedMetastore(new SampleTable(Metastores.DB, "unwatched", 1, 1, 1));
    }

    @AfterEach
    @Override
    void stopAll() throws Exception {
        try (ScriptedMetastore last = metastore) {
            super.stopAll();
        }
    }

    @Override
    int metastorePort() {
        return metastore.port();
    }

    @Override
    Rig newRig(String settings) throws Exception {
        return Rig.onSystemClock(metastore, settings);
    }
}
