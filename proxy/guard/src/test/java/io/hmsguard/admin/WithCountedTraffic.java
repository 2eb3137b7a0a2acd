package io.hmsguard.admin;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;

import io.hmsguard.sandbox.Checkout;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.testing.Rig;
import java.nio.file.Path;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** A guard that has served, refused and relayed a few calls. */
abstract class WithCountedTraffic {
    static final Path DEPLOY = Checkout.root().resolve("deploy");

    static Rig rig;

    @BeforeAll
    static void makeTraffic() throws Exception {
        rig = Rig.scripted("rules: [{name: 'odd \"name\" \\', max-partitions: 10}]");
        var api = rig.as("=<b>hostile\n");
        api.get_partitions(DB, "ten", ALL);
        assertRefused(() -> api.get_partitions(DB, "big", ALL));
        Client client = rig.connect();
        for (int i = 0; i < 5; i++) {
            client.raw()
                    .call(Messages.encode(
                            new TMessage("hostile" + i, TMessageType.CALL, 1), TProtocol::writeFieldStop));
        }
    }

    @AfterAll
    static void stop() throws Exception {
        rig.close();
    }
}
