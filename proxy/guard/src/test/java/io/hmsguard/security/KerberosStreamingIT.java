package io.hmsguard.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveClient;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("engines")
class KerberosStreamingIT {
    /** The metastore sends it as one frame. Both sides have Kerberos inside TLS. */
    @Test
    void aReplyOf300MegabytesPassesA64MegabyteHeapUnderSaslAndTls(@TempDir Path folder) throws Exception {
        Certificates tls = Certificates.forLoopback(folder, "server");
        SampleTable huge = new SampleTable("risk", "huge", 105, 100, 1000);
        try (Metastore metastore = Realm.startMetastore(tls.forMetastore(), "-Xmx4g", huge);
                GuardProcess guard = GuardProcess.withFiles(
                        folder,
                        0,
                        "-Xmx64m -XX:+ExitOnOutOfMemoryError " + Realm.kdc().javaOption(),
                        "{version: 1, partitions: {max-partitions: unlimited, max-in-flight: unlimited}, load: {max-bytes-in-flight: unlimited}}",
                        Realm.kerberos(Realm.guardKeytab(), "") + "tls: {" + tls.asOwn() + "}\n"
                                + Realm.securedMetastore(metastore, "tls: {" + tls.asTrusted() + "}"));
                HiveClient client = Realm.startClient()) {
            Realm.logIn(client, "ann");
            client.run("connect", "thrift://localhost:" + guard.port(), Realm.BY_SASL, tls.forHivesClient());

            String[] countAndBytes = client.run("skim", "risk", "huge").split(" ", 2);

            assertThat(countAndBytes[0]).isEqualTo("10500");
            assertThat(Long.parseLong(countAndBytes[1])).isGreaterThan(300_000_000);
        }
    }
}
