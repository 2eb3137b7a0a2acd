package io.hmsguard.security;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.SMALL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Closer;
import com.unboundid.ldap.listener.InMemoryDirectoryServer;
import com.unboundid.ldap.listener.InMemoryDirectoryServerConfig;
import com.unboundid.ldap.listener.InMemoryListenerConfig;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveClient;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Forwarder;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hive's own client, a guard in its own process, a real Hive 4.0.1 metastore, and an LDAP server behind that. */
@Tag("engines")
class PasswordLoginIT {
    private static final String BASE = "dc=example,dc=com";
    private static final String HITS = "cache_lookups_total{result=\"hit\"";
    private static final Map<String, String> PASSWORDS =
            Map.of("guard", "the-guards-secret", "ann", "anns-secret", "etl", "etls-secret");
    private static final String POLICY = "{version: 1, cache: {rules: [{name: all, tables: '*.*'}]},"
            + " partitions: {max-partitions: 10, rules: [{name: exempt, users: etl, max-partitions: 99}]}}";

    @TempDir
    static Path folder;

    private static final Closer SERVERS = Closer.create();
    private static InMemoryDirectoryServer directory;
    private static Metastore metastore;
    private static LoopbackServer network;
    private static GuardProcess guard;
    private static AdminClient admin;
    private static HiveClient client;

    @BeforeAll
    static void start() throws Exception {
        InMemoryDirectoryServerConfig config = new InMemoryDirectoryServerConfig(BASE);
        config.setSchema(null);
        config.setListenerConfigs(
                InMemoryListenerConfig.createLDAPConfig("ldap", InetAddress.getLoopbackAddress(), 0, null));
        directory = new InMemoryDirectoryServer(config);
        directory.add("dn: " + BASE, "objectClass: domain");
        for (Map.Entry<String, String> user : PASSWORDS.entrySet()) {
            directory.add("dn: " + entry(user.getKey()), "objectClass: person", "userPassword: " + user.getValue());
        }
        directory.startListening();
        SERVERS.register(directory);
        metastore = Metastore.onDerby(
                List.of(),
                Map.of(
                        "metastore.authentication", "LDAP",
                        "metastore.authentication.ldap.url", "ldap://127.0.0.1:" + directory.getListenPort(),
                        "metastore.authentication.ldap.baseDN", BASE,
                        "metastore.execute.setugi", "false",
                        "metastore.transactional.event.listeners",
                                "io.hmsguard.sandbox.metastore4.StandInDbNotificationListener",
                        "hive.metastore.event.db.notification.api.auth", "false"),
                SMALL,
                BIG);
        SERVERS.register(metastore::close);
        network = new LoopbackServer(new Forwarder(metastore.port()));
        SERVERS.register(network::close);
        guard = startGuard(folder.resolve("guard"), network.port(), PASSWORDS.get("guard"));
        SERVERS.register(guard::close);
        admin = new AdminClient(guard.adminUrl());
        client = new HiveClient(List.of(), Map.of());
        SERVERS.register(client::close);
    }

    @AfterAll
    static void stop() throws IOException {
        SERVERS.close();
    }

    private static String entry(String user) {
        return "uid=" + user + "," + BASE;
    }

    private static GuardProcess startGuard(Path home, int metastorePort, String password) throws IOException {
        Files.writeString(Files.createDirectories(home).resolve("metastore.pass"), password + "\n");
        return GuardProcess.withFiles(
                home,
                metastorePort,
                "-XX:TieredStopAtLevel=1",
                POLICY,
                "metastore: {user: guard, password-file: metastore.pass}\nincidents: {audit-log: audit.jsonl}");
    }

    /** Hive's client finds the password in its configuration, under the user's name. */
    private static String errorOfLogin(GuardProcess through, String user, String password) throws IOException {
        return client.errorOf(
                "connect",
                Loopback.uri(through.port()),
                "metastore.client.auth.mode=PLAIN metastore.client.plain.username=" + user,
                user + "=" + password);
    }

    private static void logIn(String user) throws IOException {
        assertThat(errorOfLogin(guard, user, PASSWORDS.get(user))).isEmpty();
    }

    @Test
    void rulesSeeTheAuthenticatedNameWhateverTheClientClaims() throws Exception {
        logIn("etl");
        assertThat(client.run("list risk big")).isEqualTo("50");

        logIn("ann");
        client.run("set-ugi etl");

        assertThat(client.errorOf("list risk big")).contains("hms-guard: refused a scan of risk.big");
        assertThat(client.run("list risk small")).isEqualTo("3");
        JsonNode incident = admin.awaitIncidents(1).get(0);
        assertThat(incident.get("user").asText() + " "
                        + incident.get("identity").asText())
                .isEqualTo("ann authenticated");
    }

    @Test
    void aWrongPasswordIsRefusedAndNeverReachesACachedReply() throws Exception {
        // Another test drops connections, which may have failed a health check.
        eventually(() -> assertThat(admin.get("/readyz").statusCode()).isEqualTo(200));
        logIn("ann");
        double before = admin.metric(HITS);
        eventually(() -> {
            client.run("table risk small");
            assertThat(admin.metric(HITS)).isGreaterThan(before);
        });
        double hits = admin.metric(HITS);

        assertThat(errorOfLogin(guard, "ann", "a-wrong-secret"))
                .contains("hms-guard: authentication failed: the metastore refused the password of ann");
        assertThat(errorOfLogin(guard, "ann", PASSWORDS.get("etl"))).contains("refused the password of ann");
        assertThat(client.errorOf("connect", Loopback.uri(guard.port())) + client.errorOf("table risk small"))
                .isNotEmpty();
        assertThat(admin.metric(HITS)).isEqualTo(hits);
        assertThat(guard.child().log()).contains("Set hive.metastore.client.auth.mode=PLAIN");
        assertThat(admin.get("/readyz").statusCode()).isEqualTo(200);
    }

    @Test
    void theGuardRemembersNoVerdictSoAChangedPasswordCountsAtOnce() throws Exception {
        directory.add("dn: " + entry("bob"), "objectClass: person", "userPassword: old-secret");
        assertThat(errorOfLogin(guard, "bob", "old-secret")).isEmpty();

        directory.modify(
                "dn: " + entry("bob"), "changetype: modify", "replace: userPassword", "userPassword: new-secret");

        assertThat(errorOfLogin(guard, "bob", "old-secret")).contains("refused the password of bob");
        assertThat(errorOfLogin(guard, "bob", "new-secret")).isEmpty();
    }

    @Test
    void aConnectionThatAProbeLosesIsOpenedAgainByTheClientsOwnLogin() throws Exception {
        directory.add("dn: " + entry("carl"), "objectClass: person", "userPassword: carls-secret");
        assertThat(errorOfLogin(guard, "carl", "carls-secret")).isEmpty();
        network.dropConnections();
        assertThat(client.run("list risk small")).isEqualTo("3");

        directory.add("dn: " + entry("dora"), "objectClass: person", "userPassword: doras-secret");
        assertThat(errorOfLogin(guard, "dora", "doras-secret")).isEmpty();
        directory.delete(entry("dora"));
        network.dropConnections();

        assertThat(client.errorOf("list risk small")).contains("refused the password of dora");
    }

    @Test
    void noPasswordIsWrittenAnywhere() throws Exception {
        logIn("ann");
        assertThat(client.run("touch risk small 3")).isEqualTo("3");
        assertThat(errorOfLogin(guard, "ann", "a-wrong-secret")).isNotEmpty();
        eventually(() -> assertThat(admin.changes("").toString()).contains("ann", "authenticated"));

        try (Stream<Path> files = Files.walk(guard.folder())) {
            assertThat(files.filter(Files::isRegularFile).filter(file -> !file.endsWith("metastore.pass")))
                    .hasSizeGreaterThan(4)
                    .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain("-secret"));
        }
    }

    @Test
    void commandsLogInByTheSettings() throws Exception {
        Finished doctor = Finished.run(
                "",
                GuardProcess.launcher(),
                "doctor",
                "--config",
                guard.folder().resolve("settings.yaml"),
                "--metastore",
                Loopback.uri(metastore.port()),
                "--tables",
                "risk.small");

        assertThat(doctor.output()).contains("1 table");
    }

    @Test
    void aGuardWithNoLoginDoesNotStart() throws Exception {
        Finished started = Finished.run(
                "",
                GuardProcess.launcher(),
                "serve",
                "--listen",
                "127.0.0.1:0",
                "--admin",
                "127.0.0.1:0",
                "--state-dir",
                folder.resolve("no-login"),
                "--metastore",
                Loopback.uri(metastore.port()));

        assertThat(started.status()).isNotZero();
        assertThat(started.output()).contains("For passwords, set metastore.user and metastore.password-file");
    }

    @Test
    void aMetastoreWithOneConfiguredLoginWorksTooAndAWrongOwnPasswordIsNamed() throws Exception {
        Map<String, String> settings = Map.of(
                "metastore.authentication", "CONFIG",
                "metastore.authentication.config.username", "guard",
                "metastore.authentication.config.password", "shared-secret",
                "metastore.execute.setugi", "false");
        try (Metastore configured = Metastore.onDerby(List.of(), settings, SMALL);
                GuardProcess stale = startGuard(folder.resolve("stale"), configured.port(), "old-secret")) {
            eventually(() -> assertThat(
                            new AdminClient(stale.adminUrl()).get("/readyz").body())
                    .contains("the metastore refuses the guard's password"));
            eventually(() -> assertThat(stale.child().log()).contains("refused the password of guard"));
            assertThat(stale.child().log()).doesNotContain("-secret");

            assertThat(errorOfLogin(stale, "guard", "old-secret")).contains("refused the password of guard");
            assertThat(errorOfLogin(stale, "guard", "shared-secret")).isEmpty();
            assertThat(client.run("list risk small")).isEqualTo("3");
        }
    }
}
