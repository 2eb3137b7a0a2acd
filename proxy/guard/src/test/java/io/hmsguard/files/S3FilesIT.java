package io.hmsguard.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.SeaweedFS;
import io.hmsguard.testing.Forwarder;
import io.hmsguard.testing.SharedS3;
import io.hmsguard.warehouse.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.alias.CredentialProvider;
import org.apache.hadoop.security.alias.CredentialProviderFactory;
import org.junit.jupiter.api.Test;

/** Files in a real S3 store. */
class S3FilesIT extends WithS3Settings {
    private static final int WRITERS = 6;

    private final Location file = at(SharedS3.newFolder() + "/1.avsc");

    @Test
    void ofWritersAtOnceExactlyOneCreatesTheFile() throws Exception {
        HadoopFileSystems hadoop = hadoop(SharedS3.get().hadoopSettings());
        CyclicBarrier together = new CyclicBarrier(WRITERS);
        ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
        for (int round = 0; round < 3; round++) {
            Location next = file.parent().child(round + ".avsc");
            List<Future<String>> writers = new ArrayList<>();
            for (int i = 0; i < WRITERS; i++) {
                String name = "writer " + i;
                writers.add(threads.submit(() -> {
                    together.await();
                    return NewFiles.create(hadoop, next, name.getBytes(UTF_8)) ? name : "";
                }));
            }
            StringBuilder winners = new StringBuilder();
            for (Future<String> writer : writers) {
                winners.append(writer.get());
            }

            assertThat(winners).hasToString(SharedS3.read(next.toString()));
        }
        threads.shutdown();
    }

    @Test
    void aWriterWhoseAnswerWasLostKnowsItsOwnFile() throws Exception {
        AtomicBoolean lost = new AtomicBoolean();
        try (LoopbackServer lossy = new LoopbackServer(new Forwarder(
                SharedS3.get().port(), reply -> reply.contains("200 OK") && lost.compareAndSet(false, true)))) {
            HadoopFileSystems hadoop = hadoop(SeaweedFS.hadoopSettings(lossy.port()));

            assertThat(NewFiles.create(hadoop, file, "ours".getBytes(UTF_8))).isTrue();
            assertThat(lost).isTrue();
            assertThat(NewFiles.create(hadoop, file, "ours".getBytes(UTF_8))).isFalse();
        }
    }

    @Test
    void theSecretMayBeInAKeystoreAndForOneBucket() throws Exception {
        SharedS3.write(file.toString(), "text");
        String keystore = "localjceks://file" + folder.resolve("s3.jceks");
        Configuration conf = new Configuration();
        conf.set(CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH, keystore);
        CredentialProvider secrets =
                CredentialProviderFactory.getProviders(conf).get(0);
        secrets.createCredentialEntry("fs.s3a.bucket.lake.secret.key", SeaweedFS.SECRET_KEY.toCharArray());
        secrets.flush();
        Map<String, String> coreSite = SharedS3.get().hadoopSettings();
        coreSite.put("fs.s3a.secret.key", "of another store");
        coreSite.put(CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH, keystore);

        assertThat(new SmallFiles(hadoop(coreSite), 10).read(file, AllowedRoots.ANYWHERE))
                .asString()
                .isEqualTo("text");
    }
}
