package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Metastores.TEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.settings.Settings;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every background task reads a clock, so a clock that throws puts an {@code Error} into any of them. */
class BackgroundErrorsTest {
    @AutoClose
    private final ScriptedMetastore metastore = new ScriptedMetastore(TEN);

    @AutoClose
    private final CapturedLog log = new CapturedLog();

    private final AtomicReference<String> failingThread = new AtomicReference<>("");
    private final Set<String> threadsSinceFailure = ConcurrentHashMap.newKeySet();

    @TempDir
    Path folder;

    BackgroundErrorsTest() throws Exception {}

    private void failOnce() {
        String thread = Thread.currentThread().getName().replaceFirst("-\\d+$", "");
        String failing = failingThread.get();
        if (failing.equals(thread) && failingThread.compareAndSet(failing, "")) {
            threadsSinceFailure.clear();
            throw new StackOverflowError("injected");
        } else if (failing.isEmpty()) {
            threadsSinceFailure.add(thread);
        }
    }

    private Guard startGuard() throws Exception {
        Files.writeString(
                folder.resolve("policy.yaml"),
                "{version: 1, freshness: {rules: [{name: all, tables: 'risk.*', poll-interval: 100ms}]}}");
        Settings settings = Databases.settings(folder, """
                listen: 127.0.0.1:0
                admin: {listen: 127.0.0.1:0}
                metastore: {uris: '%s'}
                policy: policy.yaml
                impala: {dry-run: true}
                limits: {max-connections: 1}""".formatted(Loopback.uri(metastore.port())));
        InstantSource clock = () -> {
            failOnce();
            return Instant.now();
        };
        Guard guard = new Guard(settings, clock, new Ticker() {
            @Override
            public long read() {
                failOnce();
                return System.nanoTime();
            }
        });
        guard.start();
        return guard;
    }

    @ParameterizedTest
    @ValueSource(strings = {"watchdog", "recorder", "freshness", "scan"})
    void aTaskThatMeetsOneIsLoggedCountedAndRunAgain(String thread) throws Exception {
        try (Guard guard = startGuard()) {
            AdminClient admin = new AdminClient("http://127.0.0.1:" + guard.adminPort());
            double before = admin.metric("background_errors_total");

            failingThread.set(thread);

            admin.awaitMetric("background_errors_total", before + 1);
            eventually(() -> assertThat(log.text()).contains("The background task " + thread + " failed"));
            eventually(() -> assertThat(threadsSinceFailure).contains(thread));
        }
    }

    @Test
    void theListenerGoesOnAccepting() throws Exception {
        try (Guard guard = startGuard()) {
            AdminClient admin = new AdminClient("http://127.0.0.1:" + guard.adminPort());
            double before = admin.metric("background_errors_total");
            try (Client first = Client.connect(guard.port())) {
                first.api().get_all_databases();
                failingThread.set("listener");
                Client.connect(guard.port()).close(); // turning it away reads the clock
                admin.awaitMetric("background_errors_total", before + 1);
            }
            admin.awaitMetric("connections", 0);

            try (Client next = Client.connect(guard.port())) {
                assertThat(next.api().get_all_databases()).containsExactly(DB);
            }
        }
    }

    @Test
    void aSessionThatMeetsOneIsCountedAndLosesOnlyItsConnection() throws Exception {
        try (Guard guard = startGuard();
                Client client = Client.connect(guard.port())) {
            AdminClient admin = new AdminClient("http://127.0.0.1:" + guard.adminPort());
            failingThread.set("relay");

            assertThatThrownBy(() -> {
                        client.api().get_all_databases();
                        client.api().get_all_databases();
                    })
                    .isInstanceOf(TTransportException.class);

            admin.awaitMetric("client_errors_total{cause=\"internal_error\"", 1);
            admin.awaitMetric("connections", 0);
        }
    }
}
