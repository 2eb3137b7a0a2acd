package io.hmsguard.schema;

import io.hmsguard.testing.OnPostgres;
import org.junit.jupiter.api.Test;

@OnPostgres
class GateOnPostgresIT extends GateIT {
    @Test
    void versionsThatAreNotStoredYetFollowARenameToo() throws Exception {
        try (AutoCloseable busy = rig.lockStore()) {
            transitiveLooksAtEveryVersionThroughARenameButNotThroughADrop();
        }
    }
}
