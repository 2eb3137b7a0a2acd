package io.hmsguard.security;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Metastores.SMALL;
import static io.hmsguard.testing.Refusals.incidentIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveClient;
import io.hmsguard.sandbox.Kdc;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Browser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two guards on one database, in front of two kerberised metastores. The first guard is the watcher. */
@Tag("engines")
class KerberosFleetIT {
    private static final String POLICY =
            "{version: 1, partitions: {max-partitions: 10}, freshness: {rules: {name: rolls, tables: risk.big, watch: push, add-partitions: true}}}";
    private static final List<Metastore> METASTORES = new ArrayList<>();

    @TempDir
    static Path warehouse;

    private static Postgres hiveDatabase;
    private static Postgres guardDatabase;
    private static HiveClient client;

    private final List<String> statements = new CopyOnWriteArrayList<>();
    private Coordinator impala;
    private GuardProcess first;
    private GuardProcess second;

    @BeforeAll
    static void startMetastores() throws Exception {
        guardDatabase = Postgres.startEmpty();
        hiveDatabase = Postgres.start();
        hiveDatabase.seed(SMALL, warehouse);
        hiveDatabase.seed(BIG, warehouse);
        List<String> options = Stream.concat(
                        Metastore.QUICK_START.stream(), Stream.of(Realm.kdc().javaOption()))
                .toList();
        for (int i = 0; i < 2; i++) {
            METASTORES.add(Metastore.start(hiveDatabase, options, Realm.metastoreSettings(Map.of())));
        }
        client = Realm.startClient();
    }

    @AfterAll
    static void stopMetastores() throws Exception {
        client.close();
        for (Metastore metastore : METASTORES) {
            metastore.close();
        }
        hiveDatabase.close();
        guardDatabase.close();
    }

    @BeforeEach
    void startGuards(@TempDir Path folder) throws Exception {
        impala = new Coordinator(0, (sql, options) -> () -> statements.add(sql));
        String settings = guardDatabase.newGuardDatabase()
                + Realm.kerberos(Realm.guardKeytab(), "")
                + "metastore: {uris: ['thrift://localhost:%d', 'thrift://localhost:%d'], principal: hive/_HOST%s}\n"
                        .formatted(METASTORES.get(0).port(), METASTORES.get(1).port(), Kdc.REALM)
                + "impala: {uris: '" + Loopback.uri(impala.port()) + "'}";
        String options = "-XX:TieredStopAtLevel=1 " + Realm.kdc().javaOption();
        first = GuardProcess.withFiles(Files.createDirectory(folder.resolve("1")), 0, options, POLICY, settings);
        adminOf(first).awaitMetric("watcher", 1);
        second = GuardProcess.withFiles(Files.createDirectory(folder.resolve("2")), 0, options, POLICY, settings);
        adminOf(second).awaitMetric("watched_tables", 1);
    }

    @AfterEach
    void stopGuards() throws Exception {
        first.close();
        second.close();
        impala.close();
    }

    private static AdminClient adminOf(GuardProcess guard) {
        return new AdminClient(guard.adminUrl());
    }

    private static void connectAsAnn(GuardProcess guard) throws IOException {
        Realm.logIn(client, "ann");
        client.run("connect", "thrift://localhost:" + guard.port(), Realm.BY_SASL);
    }

    private static String errorWithToken(String token, GuardProcess guard) throws IOException {
        client.run("use-token", token);
        String error = client.errorOf("connect", "thrift://localhost:" + guard.port(), Realm.BY_SASL);
        return error.isEmpty() ? client.errorOf("list", DB, "small") : error;
    }

    /** The table's page asks the secured metastore with the guard's own ticket. */
    private void assertTheDashboardExplains(String error) {
        Browser browser = Browser.shared();
        browser.open(second.adminUrl());
        assertThat(browser.text("#metastore")).contains("answers in");
        browser.search(error);
        browser.follow("#list a.id");
        assertThat(browser.text("#facts")).contains("ann", "authenticated");
        assertThat(browser.text("#remedy pre")).contains("users: [\"ann\"]");
        browser.follow("#why a");
        assertThat(browser.text("#facts")).contains("50", "desk string");
        assertThat(browser.text("#callers")).contains("ann");
        assertThat(browser.takeErrors()).isEmpty();
        browser.leave();
    }

    @Test
    void incidentsTokensAndRollsBelongToTheFleet() throws Exception {
        connectAsAnn(first);
        String error = client.errorOf("list", DB, "big");
        String incident = incidentIn(error);
        assertThat(adminOf(second).awaitIncidents(1).get(0).get("id").asText()).isEqualTo(incident);
        assertTheDashboardExplains(error);

        String token = client.run("token", "ann", "ann");
        for (Metastore each : METASTORES) { // new connections take turns
            assertThat(errorWithToken(token, second)).as("on %s", each.port()).isEmpty();
        }
        connectAsAnn(second);
        client.run("renew", token);
        client.run("cancel", token);
        eventually(() -> assertThat(errorWithToken(token, first)).contains("was cancelled"));

        eventually(() ->
                assertThat(adminOf(first).metric("scans_total{kind=\"sweep\"")).isPositive());
        assertThat(adminOf(second).metric("watcher")).isZero();
        first.child().kill();
        Path file = Files.writeString(
                Files.createDirectories(warehouse.resolve("risk.db/big/desk=new/day=1"))
                        .resolve("a.avro"),
                "data");
        assertThat(adminOf(second)
                        .post("/api/v1/rolls", "{\"paths\": [\"file:" + file + "\"]}")
                        .body())
                .contains("\"accepted\":1");
        eventually(() -> assertThat(statements).contains("REFRESH `risk`.`big` PARTITION (`desk`='new', `day`='1')"));
        assertThat(adminOf(second).metric("watcher")).isOne();
    }

    @Test
    void whileTheDatabaseIsAwayTicketsAndKnownTokensWork() throws Exception {
        connectAsAnn(first);
        String unused = client.run("token", "ann", "ann");
        assertThat(errorWithToken(client.run("token", "ann", "ann"), second)).isEmpty();

        guardDatabase.kill();
        try {
            adminOf(second).awaitMetric("store_up", 0);
            assertThat(errorWithToken(unused, second)).isEmpty();
            connectAsAnn(second);
            assertThat(client.errorOf("list", DB, "big")).contains("hms-guard: refused");
            assertThat(client.errorOf("token", "ann", "ann")).contains("cannot use the database");
            assertThat(client.errorOf("cancel", unused)).contains("cannot use the database");
        } finally {
            guardDatabase.boot();
        }

        adminOf(second).awaitMetric("store_up", 1);
        client.run("cancel", unused);
        eventually(() -> assertThat(errorWithToken(unused, first)).contains("was cancelled"));
    }
}
