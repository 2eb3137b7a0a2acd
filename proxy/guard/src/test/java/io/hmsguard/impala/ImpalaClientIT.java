package io.hmsguard.impala;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.sandbox.HiveServer2;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.security.Credentials;
import io.hmsguard.settings.SettingsReader;
import io.hmsguard.testing.Metastores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImpalaClientIT {
    private final List<String> received = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    private Coordinator coordinator(String name) throws IOException {
        return new Coordinator(0, (sql, options) -> {
            received.add(name + " " + sql + (options.isEmpty() ? "" : " " + options));
            return () -> {
                if (sql.equals("hang")) {
                    new CountDownLatch(1).await();
                } else if (sql.equals("fail")) {
                    throw new IllegalStateException("CatalogException: it went wrong later");
                }
                return sql;
            };
        });
    }

    private ImpalaClient client(String keys, int... ports) throws ConfigException {
        String settings = "impala: {uris: %s, %s}"
                .formatted(
                        Arrays.stream(ports)
                                .mapToObj(port -> "'" + Loopback.uri(port) + "'")
                                .toList(),
                        keys);
        return new ImpalaClient(
                new SettingsReader(Map.of())
                        .readOffline(
                                new ConfigFile(folder.resolve("settings.yaml"), settings), SettingsReader.Flags.NONE)
                        .impala(),
                Credentials.NONE,
                Ticker.systemTicker());
    }

    @Test
    void itFailsOverRecoversItsSessionAndAsksForSyncDdl() throws Exception {
        try (Coordinator first = coordinator("first");
                Coordinator second = coordinator("second");
                ImpalaClient client = client(
                        "sync-ddl: true, statement-timeout: 20s", Loopback.freePort(), first.port(), second.port())) {
            client.execute("a", Map.of());
            first.expireSessions();
            client.execute("b", Map.of());
            first.close();
            client.execute("c", Map.of());

            assertThat(received)
                    .containsExactly("first a {SYNC_DDL=true}", "first b {SYNC_DDL=true}", "second c {SYNC_DDL=true}");
        }
    }

    @Test
    void aSessionThatDiesJustAfterItsCheckIsReplacedToo() throws Exception {
        try (Coordinator only = new Coordinator(0, (sql, options) -> {
                    received.add(sql);
                    if (received.size() == 2) {
                        throw new IllegalStateException("Session is closed");
                    }
                    return () -> sql;
                });
                ImpalaClient client = client("", only.port())) {
            client.execute("a", Map.of());
            client.execute("b", Map.of());

            assertThat(received).containsExactly("a", "b", "b");
        }
    }

    @Test
    void aLateErrorAndATimeOutAreReportedAndTheNextStatementGoesElsewhere() throws Exception {
        try (Coordinator first = coordinator("first");
                Coordinator second = coordinator("second");
                ImpalaClient client = client("statement-timeout: 1s", first.port(), second.port())) {
            assertThatThrownBy(() -> client.execute("fail", Map.of()))
                    .hasMessage("CatalogException: it went wrong later");
            assertThatThrownBy(() -> client.execute("hang", Map.of())).hasMessageContaining("impala.statement-timeout");
            client.execute("next", Map.of());

            assertThat(received).containsExactly("first fail", "second hang", "first next");
        }
    }

    @Tag("engines")
    @ParameterizedTest
    @ValueSource(strings = {"", "s3cret password"})
    void itSpeaksToARealHiveServer2(String password) throws Exception {
        String database = "by_client_" + password.length();
        String login = password.isEmpty() ? "" : "user: guard, password-file: password";
        Files.writeString(folder.resolve("password"), "\uFEFF" + password + "\r\n");
        try (HiveServer2 server = new HiveServer2(Metastores.hive4().port(), password);
                ImpalaClient client = client("connect-timeout: 60s, " + login, server.port());
                Client direct = Client.connect(Metastores.hive4().port())) {
            client.execute("CREATE DATABASE " + database, Map.of());
            assertThat(direct.api().get_all_databases()).contains(database);

            assertThatThrownBy(() -> client.execute("REFRESH t", Map.of()))
                    .as("an error in the first reply")
                    .hasMessageContaining("ParseException");
            assertThatThrownBy(() -> client.execute("CREATE DATABASE " + database, Map.of()))
                    .as("one in the status")
                    .hasMessageContaining("already exists");
            if (!password.isEmpty()) {
                Files.writeString(folder.resolve("password"), "wr0ng");
                assertThatThrownBy(() -> client(login, server.port()).execute("x", Map.of()))
                        .hasMessageContaining("login")
                        .hasMessageNotContaining("wr0ng");
            }
        }
    }
}
