package io.hmsguard.security;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.SMALL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.hmsguard.cli.ReleasedState;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveClient;
import io.hmsguard.sandbox.Kdc;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.sandbox.SiteFile;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Forwarder;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Schemas;
import io.hmsguard.testing.ScriptedMetastore;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.security.auth.kerberos.KerberosKey;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KeyTab;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.security.token.Token;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.layered.TFramedTransport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A real KDC, a real kerberised metastore, Hive's own client, and a guard in its own process. */
@Tag("engines")
class KerberosMetastoreIT {
    private static final String POLICY =
            "{version: 1, load: {max-bytes-in-flight: unlimited}, partitions: {max-partitions: 10, rules: [{name: exempt, users: etl, max-partitions: 99}, {name: large, tables: 'risk.of_*', max-partitions: 999}, {name: by-group, groups: risk-team, max-partitions: 99}]}}";

    private static final SampleTable OF_10_MB = new SampleTable("risk", "of_10_mb", 1, 330, 1000);
    private static final SampleTable OF_21_MB = new SampleTable("risk", "of_21_mb", 1, 700, 1000);

    private static Metastore metastore;
    private static HiveClient client;

    @TempDir
    Path folder;

    private GuardProcess guard;
    private int auditStart;

    @BeforeAll
    static void start() throws Exception {
        metastore = Realm.startMetastore(Map.of(), "-Xmx1g", SMALL, BIG, OF_10_MB, OF_21_MB);
        client = Realm.startClient();
    }

    @AfterAll
    static void stop() throws Exception {
        client.close();
        metastore.close();
    }

    @AfterEach
    void stopGuard() {
        if (guard != null) {
            guard.close();
        }
    }

    private void startGuard(String kerberosKeys) throws Exception {
        startGuard(Realm.kdc().javaOption(), Realm.guardKeytab(), kerberosKeys, "");
    }

    private void startGuard(String javaOption, Path keytab, String kerberosKeys, String metastoreKeys)
            throws Exception {
        SiteFile.write(
                folder.resolve("core-site.xml"),
                Map.of(
                        "hadoop.proxyuser.server.hosts",
                        "127.0.0.1",
                        "hadoop.proxyuser.server.users",
                        "ann",
                        "hadoop.user.group.static.mapping.overrides",
                        "carl=risk-team;ann=;bob=;server="));
        guard = GuardProcess.withFiles(
                folder,
                0,
                "-XX:TieredStopAtLevel=1 " + javaOption,
                POLICY,
                Realm.kerberos(keytab, kerberosKeys) + Realm.securedMetastore(metastore, metastoreKeys)
                        + "hadoop: {conf-dir: .}");
        auditStart = metastore.child().log().length();
    }

    private String uri() {
        return "thrift://localhost:" + guard.port();
    }

    private void connectAs(String user) throws IOException {
        Realm.logIn(client, user);
        client.run("connect", uri(), Realm.BY_SASL);
    }

    private String errorWithToken(String token) throws IOException {
        client.run("use-token", token);
        return client.errorOf("connect", uri(), Realm.BY_SASL);
    }

    /** The users whom the metastore has recorded since the guard started, but for the guard asking for tokens. */
    private List<String> audited() {
        return metastore
                .child()
                .log()
                .substring(auditStart)
                .lines()
                .filter(line -> line.contains("ugi=")
                        && !line.contains("_delegation_token")
                        && !line.matches(".*(Cleaning up|Done cleaning).*"))
                .map(line -> line.replaceFirst(".*ugi=(\\S+).*", "$1"))
                .distinct()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"authentication", "integrity", "privacy"})
    void ticketsAndTokensWorkScansAreRefusedAndTheMetastoreSeesTheCaller(String level) throws Exception {
        startGuard(Realm.kdc().javaOption(), Realm.guardKeytab(), "protection: " + level, "protection: " + level);
        Realm.logIn(client, "ann");
        client.run("connect", uri(), Realm.BY_SASL, "hadoop.rpc.protection=" + level);
        String token = client.run("token", "ann", "server");

        for (boolean byToken : List.of(false, true)) {
            if (byToken) {
                client.run("use-token", token);
                client.run("connect", uri(), Realm.BY_SASL, "hadoop.rpc.protection=" + level);
            }
            assertThat(client.run("set-ugi", "etl")).isEqualTo("[etl]");
            assertThat(client.run("list", "risk", "small")).isEqualTo("3");
            assertThat(client.run("touch", "risk", "small", 300_000)).isEqualTo("300000");
            assertThat(client.errorOf("list", "risk", "big")).contains("hms-guard: refused a scan of risk.big");
        }

        assertThat(audited()).containsExactly("ann");
        eventually(() -> assertThat(new AdminClient(guard.adminUrl()).incidents())
                .isNotEmpty()
                .allMatch(incident -> incident.get("user").asText().equals("ann")
                        && incident.get("identity").asText().equals("authenticated")));
        assertThat(guard.child().log()).doesNotContain(token);
    }

    @Test
    void whoeverCannotProveANameIsToldWhyAndReachesNothing() throws Exception {
        startGuard("");
        connectAs("ann");
        String cancelled = client.run("token", "ann", "ann");
        String good = client.run("token", "ann", "ann");
        client.run("cancel", cancelled);

        assertThat(errorWithToken(cancelled)).contains("hms-guard: authentication failed", "was cancelled");
        assertThat(errorWithToken(altered(good, false))).contains("hms-guard: authentication failed", "altered");
        assertThat(errorWithToken(altered(good, true))).contains("hms-guard: authentication failed", "was altered");
        client.run("claim", "ann");
        assertThat(client.errorOf("connect", uri(), Realm.BY_SASL)).contains("GSS initiate failed");
        eventually(() -> assertThat(guard.child().log()).contains("It needs a ticket"));
        Realm.logIn(client, "ann");
        assertThat(client.errorOf("connect", uri(), Realm.BY_SASL, "hadoop.rpc.protection=privacy"))
                .contains("No common protection layer");
        try (Client plain = Client.connect(guard.port())) {
            assertThatThrownBy(plain.api()::get_all_databases)
                    .hasMessageContaining("takes only SASL. Set hive.metastore.sasl.enabled=true");
        }
        connectAs("bob");
        assertThat(client.errorOf("table", "risk", "small"))
                .contains("does not let the guard act for bob", "hadoop.proxyuser.gateway");

        assertThat(audited()).isEmpty();
    }

    @Test
    void aMetastoresOwnTokenIsNotSaidToBeCancelled() throws Exception {
        startGuard("");
        Realm.logIn(client, "ann");
        client.run(
                "connect",
                "thrift://localhost:" + metastore.port(),
                "metastore.sasl.enabled=true metastore.kerberos.principal=" + Realm.HIVE);
        String foreign = client.run("token", "ann", "ann");
        connectAs("ann");

        assertThat(client.errorOf("cancel", foreign)).contains("Cancel it there");
    }

    private static String altered(String encoded, boolean password) throws IOException {
        Token<?> token = DelegationTokens.decode(encoded);
        byte[] bytes = password ? token.getPassword() : token.getIdentifier();
        bytes[2]++;
        return token.encodeToUrlString();
    }

    @Test
    void tokensFollowTheRulesForProxyUsersAndRenewersAndOutliveTheGuard() throws Exception {
        startGuard("");
        connectAs("carl");
        assertThat(client.errorOf("token", "ann", "carl")).contains("carl is not allowed to impersonate ann");
        assertThat(client.run("list", "risk", "big"))
                .as("by the rule for a group")
                .isEqualTo("50");
        connectAs("server");
        assertThat(client.errorOf("token", "carl", "server")).contains("not allowed to impersonate carl");
        String token = client.run("token", "ann", "server");
        String cancelled = client.run("token", "ann", "server");
        client.run("cancel", cancelled);
        assertThat(client.errorOf("cancel", cancelled)).as("cancelled again").isEmpty();
        connectAs("carl");
        assertThat(client.errorOf("renew", token)).contains("non-matching renewer");
        assertThat(client.errorOf("cancel", token)).contains("not authorized to cancel");
        assertThat(client.errorOf("token", "carl", "x".repeat(1 << 20))).contains("at most 256 characters");
        assertThat(client.errorOf("renew", "nonsense")).contains("not a delegation token");

        guard.child().kill();
        startGuard("");

        assertThat(errorWithToken(cancelled)).contains("was cancelled");
        assertThat(errorWithToken(token)).isEmpty();
        assertThat(client.run("list", "risk", "small")).isEqualTo("3");
        assertThat(client.errorOf("token", "ann", "ann")).contains("made with a token cannot get a token");
        assertThat(audited()).containsExactly("ann");
        connectAs("server");
        assertThat(Long.parseLong(client.run("renew", token)))
                .isGreaterThan(Instant.now().plus(Duration.ofHours(23)).toEpochMilli());
        try (Stream<Path> files = Files.list(folder.resolve("state"))) {
            for (Path file : files.toList()) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .as(file.toString())
                        .endsWith("------");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tokensOfTheFirstReleaseHoldAfterAnUpgradeAndAMoveToPostgres(boolean moved) throws Exception {
        ReleasedState.copyTo(folder);
        String database = moved ? Databases.postgres().newGuardDatabase() : "";
        if (moved) {
            assertThat(run("A=b", database, "state", "move").status()).isZero();
        }
        guard = GuardProcess.withFiles(
                folder,
                0,
                Realm.kdc().javaOption(),
                POLICY,
                Realm.kerberos(Realm.guardKeytab(), "") + Realm.securedMetastore(metastore, "") + database);

        assertThat(errorWithToken(ReleasedState.token("cancelled"))).contains("was cancelled");
        assertThat(errorWithToken(ReleasedState.token("good"))).isEmpty();
        assertThat(client.run("list", "risk", "small")).isEqualTo("3");
    }

    @Test
    void aTokenExpires() throws Exception {
        startGuard("token-renew-interval: 2s");
        connectAs("ann");
        String token = client.run("token", "ann", "ann");

        assertThat(errorWithToken(token)).isEmpty();
        eventually(() -> assertThat(errorWithToken(token)).contains("the delegation token has expired"));
    }

    @Test
    void itOutlivesItsTicketAndItsMetastoreAndIsNotReadyWhileItsLoginHasLapsed() throws Exception {
        Path shortTickets = Files.writeString(
                folder.resolve("krb5.conf"),
                Files.readString(Realm.kdc().configuration())
                        .replace("[libdefaults]", "[libdefaults]\n    ticket_lifetime = 5s"));
        Path keytab = Files.copy(Realm.guardKeytab(), folder.resolve("guard.keytab"));
        startGuard("-Djava.security.krb5.conf=" + shortTickets, keytab, "", "");
        AdminClient admin = new AdminClient(guard.adminUrl());
        connectAs("ann");
        assertThat(client.run("list", "risk", "small")).isEqualTo("3");

        metastore.restart(); // it forgets its tokens
        eventually(() -> assertThat(admin.metric("jvm_uptime_seconds")).isGreaterThan(15));
        connectAs("ann");
        assertThat(client.run("list", "risk", "small")).isEqualTo("3");

        Files.move(keytab, folder.resolve("away"));
        eventually(() -> assertThat(admin.get("/readyz").statusCode()).isEqualTo(503));
        eventually(() ->
                assertThat(guard.child().log()).contains("login of gateway/localhost" + Kdc.REALM + " has lapsed"));
        assertThat(admin.get("/readyz").body()).isEqualTo("the guard's Kerberos ticket has expired\n");
        Files.move(folder.resolve("away"), keytab);
        eventually(() -> assertThat(admin.get("/readyz").statusCode()).isEqualTo(200));
    }

    @Test
    void whileTheKdcIsAwayTheOldTicketServesAndRenewalIsTriedAgain() throws Exception {
        String configuration = Files.readString(Realm.kdc().configuration());
        Matcher address = Pattern.compile("kdc = localhost:(\\d+)").matcher(configuration);
        assertThat(address.find()).as(configuration).isTrue();
        Forwarder toKdc = new Forwarder(Integer.parseInt(address.group(1)));
        AtomicBoolean away = new AtomicBoolean();
        AtomicInteger turnedAway = new AtomicInteger();
        try (LoopbackServer kdc = new LoopbackServer(socket -> {
            if (away.get()) {
                turnedAway.incrementAndGet();
            } else {
                toKdc.serve(socket);
            }
        })) {
            Path shortTickets = Files.writeString(
                    folder.resolve("krb5.conf"),
                    address.replaceFirst("kdc = localhost:" + kdc.port())
                            .replace("[libdefaults]", "[libdefaults]\n    ticket_lifetime = 30s"));
            startGuard("-Djava.security.krb5.conf=" + shortTickets, Realm.guardKeytab(), "", "");
            AdminClient admin = new AdminClient(guard.adminUrl());
            eventually(() -> assertThat(admin.get("/readyz").statusCode()).isEqualTo(200));

            away.set(true);
            eventually(() -> assertThat(turnedAway).hasValueGreaterThan(1));

            connectAs("carl");
            assertThat(client.run("list", "risk", "small")).isEqualTo("3");
            assertThat(admin.get("/readyz").statusCode()).isEqualTo(200);
            admin.awaitMetric("credentials_failing", 1);
            assertThat(guard.child().log()).contains("cannot be renewed").doesNotContain("has lapsed", ": null");

            away.set(false);
            admin.awaitMetric("credentials_failing", 0);
            connectAs("ann");
            assertThat(client.run("list", "risk", "small")).isEqualTo("3");
        }
    }

    /** The manual's rule: a heap of 6 times the reply under integrity, and of 13 times under privacy. */
    @ParameterizedTest
    @CsvSource({"integrity, of_21_mb, 700, 6", "privacy, of_10_mb, 330, 13"})
    void aSealedReplyWithinTheRuleIsServedAndALargerOneCostsOnlyItsConnection(
            String level, String largest, String partitions, int times) throws Exception {
        String heap = "-Xmx128m -XX:+ExitOnOutOfMemoryError ";
        startGuard(
                heap + Realm.kdc().javaOption(), Realm.guardKeytab(), "protection: " + level, "protection: " + level);
        Realm.logIn(client, "ann");
        client.run("connect", uri(), Realm.BY_SASL, "hadoop.rpc.protection=" + level);

        if (level.equals("privacy")) {
            assertThat(client.errorOf("skim", "risk", "of_21_mb")).isNotEmpty();
            eventually(() -> assertThat(guard.child().log()).containsAnyOf("no room", "OutOfMemoryError"));
            assertThat(guard.child().log()).contains("no room", "-Xmx").doesNotContain("lost the metastore");
            client.run("connect", uri(), Realm.BY_SASL, "hadoop.rpc.protection=" + level);
        }
        String[] countAndBytes = client.run("skim", "risk", largest).split(" ", 2);

        assertThat(countAndBytes[0]).isEqualTo(partitions);
        assertThat(times * Long.parseLong(countAndBytes[1])).isBetween(115L << 20, 128L << 20);
    }

    @Test
    void anOldKeyInTheKeytabIsNamedAtTheStartAndToClients() throws Exception {
        String principal = "guard/localhost" + Kdc.REALM;
        byte[] stale = Files.readAllBytes(Realm.guardKeytab());
        for (KerberosKey key :
                KeyTab.getUnboundInstance(Realm.guardKeytab().toFile()).getKeys(new KerberosPrincipal(principal))) {
            stale[Bytes.indexOf(stale, key.getEncoded())] ^= 0x10;
        }
        Path keytab = Files.copy(Realm.guardKeytab(), folder.resolve("guard.keytab"));
        startGuard(Realm.kdc().javaOption(), keytab, "", "");
        Files.write(keytab, stale);

        Realm.logIn(client, "ann");
        assertThat(client.errorOf("connect", uri(), Realm.BY_SASL)).contains(keytab.toString(), principal);

        Finished start = run("A=b", Realm.securedMetastore(metastore, "") + Realm.kerberos(keytab, ""), "serve");
        assertThat(start.output()).contains(keytab.toString(), principal, "ktadd");
        assertThat(start.status()).isEqualTo(2);
    }

    /** The last step of the manual's set-up. The metastore has no rule that lets the guard act for bob. */
    @Test
    void aMissingProxyUserRuleIsNamedByARealUsersCallAndThenByReadyz() throws Exception {
        startGuard("");
        AdminClient admin = new AdminClient(guard.adminUrl());
        String throughGuard = "metastore: {uris: '%s', principal: guard/_HOST%s}".formatted(uri(), Kdc.REALM);

        Finished denied =
                run("KRB5CCNAME=" + Realm.kdc().ticketCache("bob"), throughGuard, "doctor", "--tables", "risk.small");

        assertThat(denied.output()).contains("does not let the guard act for bob", "hadoop.proxyuser.gateway");
        assertThat(denied.status()).isEqualTo(2);
        HttpResponse<String> ready = admin.get("/readyz");
        assertThat(ready.body()).contains("hadoop.proxyuser").doesNotContain("bob");
        assertThat(ready.statusCode()).as("one user cannot take a guard out").isEqualTo(200);

        connectAs("ann");
        client.run("list", "risk", "small");
        assertThat(admin.get("/readyz").body()).isEqualTo("ready\n");
    }

    @Test
    void readyzTellsAFailedAuthenticationFromASilentMetastore() throws Exception {
        guard = GuardProcess.withFiles(
                folder,
                0,
                Realm.kdc().javaOption(),
                POLICY,
                Realm.kerberos(Realm.guardKeytab(), "")
                        + Realm.securedMetastore(metastore, "").replace("hive/", "other/"));

        eventually(() -> assertThat(
                        new AdminClient(guard.adminUrl()).get("/readyz").body())
                .isEqualTo("Kerberos authentication to the metastore fails\n"));
    }

    @Test
    void aPlainFramedListenerIsServedBesideKerberosAndNeedsNoTicket() throws Exception {
        Path shortTickets = Files.writeString(
                folder.resolve("krb5.conf"),
                Files.readString(Realm.kdc().configuration())
                        .replace("[libdefaults]", "[libdefaults]\n    ticket_lifetime = 5s"));
        Path keytab = Files.copy(Realm.guardKeytab(), folder.resolve("guard.keytab"));
        try (ScriptedMetastore unframed = new ScriptedMetastore(SMALL);
                LoopbackServer framed = new LoopbackServer(socket -> {
                    DataInputStream in = new DataInputStream(socket.getInputStream());
                    DataOutputStream out = new DataOutputStream(socket.getOutputStream());
                    try (Client behind = Client.connect(unframed.port())) {
                        while (true) {
                            byte[] reply = behind.raw().call(in.readNBytes(in.readInt()));
                            out.writeInt(reply.length);
                            out.write(reply);
                        }
                    }
                })) {
            guard = GuardProcess.withFiles(
                    folder,
                    framed.port(),
                    "-Djava.security.krb5.conf=" + shortTickets,
                    POLICY,
                    Realm.kerberos(keytab, "authenticate-clients: false") + "metastore: {transport: framed}");
            try (Client plain = Client.connect(guard.port())) {
                assertThat(new ThriftHiveMetastore.Client(new TBinaryProtocol(new TFramedTransport(plain.raw())))
                                .get_all_tables("risk"))
                        .containsExactly("small");
            }

            Files.delete(keytab);
            eventually(() -> assertThat(guard.child().log()).contains("has lapsed"));
            assertThat(new AdminClient(guard.adminUrl()).get("/readyz").statusCode())
                    .isEqualTo(200);
        }
    }

    @Test
    void unfinishedHandshakesTimeOutAndKeepNobodyOut() throws Exception {
        guard = GuardProcess.withFiles(
                folder,
                0,
                Realm.kdc().javaOption(),
                POLICY,
                Realm.kerberos(Realm.guardKeytab(), "") + Realm.securedMetastore(metastore, "")
                        + "limits: {max-connections: 5, handshake-timeout: 3s}");
        List<Client> stalled = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            stalled.add(Client.connect(guard.port()));
            stalled.get(i).socket().getOutputStream().write(new byte[] {1}, 0, i % 2); // every other one stays silent
        }

        connectAs("ann");
        assertThat(client.run("list", "risk", "small")).isEqualTo("3");

        new AdminClient(guard.adminUrl()).awaitMetric("connections", 1);
        assertThat(guard.child().log()).contains("limits.handshake-timeout");
        for (Client each : stalled) {
            each.close();
        }
    }

    @Test
    void overAPlainMetastoreTheProvedNameIsWhatItIsTold() throws Exception {
        try (Tap tap = new Tap(Metastores.hive4().port())) {
            guard = GuardProcess.withFiles(
                    folder, tap.port(), Realm.kdc().javaOption(), POLICY, Realm.kerberos(Realm.guardKeytab(), ""));
            connectAs("ann");
            client.run("set-ugi", "etl");
            client.run("table", "risk", "small");

            assertThat(tap.calls())
                    .filteredOn(call -> call.method().equals("set_ugi"))
                    .singleElement()
                    .extracting(call -> new String(call.request(), UTF_8))
                    .asString()
                    .contains("ann");
        }
    }

    private Finished run(String environment, String settings, Object... arguments) throws Exception {
        Path file = Files.writeString(
                folder.resolve("command.yaml"), "listen: 127.0.0.1:0\nadmin: {listen: '127.0.0.1:0'}\n" + settings);
        return Finished.run(
                "",
                Stream.concat(
                                Stream.of(
                                        "timeout",
                                        "30",
                                        "env",
                                        "JAVA_OPTS=" + Realm.kdc().javaOption(),
                                        environment,
                                        GuardProcess.launcher()),
                                Stream.concat(Arrays.stream(arguments), Stream.of("--config", file)))
                        .toArray());
    }

    @Test
    void aGuardThatCannotBeSafeOrCannotWorkDoesNotStartAndSaysWhy() throws Exception {
        String secured = Realm.securedMetastore(metastore, "");
        Map<String, String> faults = Map.of(
                secured,
                "the guard's listener is not",
                "metastore: {uris: '" + Loopback.uri(metastore.port()) + "'}",
                "asks for a login. For Kerberos, set metastore.principal",
                "metastore: {uris: '" + Loopback.uri(metastore.port()) + "'}\nimpala: {principal: " + Realm.HIVE + "}",
                "needs a keytab",
                secured + Realm.kerberos(Realm.hiveKeytab(), ""),
                "has no key for gateway/localhost@EXAMPLE.COM. It holds: hive/localhost@EXAMPLE.COM",
                secured + Realm.kerberos(folder.resolve("missing"), ""),
                "kerberos.keytab: cannot read",
                secured + Realm.kerberos(Realm.kdc().configuration(), ""),
                "kerberos.keytab: ");

        for (Map.Entry<String, String> fault : faults.entrySet()) {
            Finished start = run("A=b", fault.getKey(), "serve");
            assertThat(start.output()).contains(fault.getValue()).doesNotContain("\tat ");
            assertThat(start.status()).isEqualTo(2);
        }
    }

    @Test
    void commandsUseATicketCacheOrAKeytab() throws Exception {
        Object[] check = {
            "schema", "check", "--table", "risk.small", Files.writeString(folder.resolve("next.avsc"), Schemas.V1)
        };
        String secured = Realm.securedMetastore(metastore, "");
        auditStart = metastore.child().log().length();

        assertThat(run("KRB5CCNAME=" + Realm.kdc().ticketCache("carl"), secured, check)
                        .output())
                .contains("is a safe next schema");
        assertThat(run("A=b", secured + Realm.kerberos(Realm.guardKeytab(), ""), check)
                        .output())
                .contains("is a safe next schema");
        assertThat(run("KRB5CCNAME=" + folder.resolve("none"), secured, check).output())
                .contains("there is no Kerberos ticket. Run kinit");
        assertThat(audited()).containsExactly("carl" + Kdc.REALM, "gateway/localhost" + Kdc.REALM);
    }

    @Test
    void aDatasetIsAppliedExaminedAndDroppedThroughTheGuardAsTheTicketsUser() throws Exception {
        startGuard("");
        Path location = folder.resolve("visits");
        Files.writeString(
                Files.createDirectories(location.resolve("day=2026-03-01")).resolve("a.txt"), "1\n");
        Path dataset = Files.writeString(
                folder.resolve("visits.yaml"),
                "{table: risk.visits, location: 'file://%s', format: text, columns: [id bigint], partition-by: [day string]}"
                        .formatted(location));
        String ticket = "KRB5CCNAME=" + Realm.kdc().ticketCache("carl");
        String throughGuard = "metastore: {uris: '%s', principal: guard/_HOST%s}".formatted(uri(), Kdc.REALM);

        assertThat(run(ticket, throughGuard, "dataset", "apply", dataset).output())
                .contains("Registered 1 of 1 partition");
        Files.writeString(
                Files.createDirectories(location.resolve("day=2026-03-02")).resolve("a.txt"), "2\n");
        Finished examined = run(ticket, throughGuard, "doctor", "--tables", "risk.visits");
        Finished dropped = run(ticket, throughGuard, "dataset", "drop", "--yes", dataset);

        assertThat(examined.status()).as(examined.output()).isOne();
        assertThat(examined.output()).contains("day=2026-03-02");
        assertThat(dropped.status()).as(dropped.output()).isZero();
        assertThat(audited()).containsOnly("carl");
    }

    @Test
    void aMetastoreThatTakesBothGetsTicketsAndPasswordsThroughOneGuard() throws Exception {
        Map<String, String> passwords = Map.of(
                "metastore.authentication", "CONFIG",
                "metastore.authentication.config.username", "etl",
                "metastore.authentication.config.password", "secret");
        String byPassword = "metastore.client.auth.mode=PLAIN metastore.client.plain.username=etl etl=";
        startGuard("");
        assertThat(client.errorOf("connect", uri(), byPassword + "secret")).contains("not PLAIN");
        try (Metastore both = Realm.startMetastore(passwords, "-Xmx512m", BIG);
                GuardProcess forBoth = GuardProcess.withFiles(
                        Files.createDirectory(folder.resolve("both")),
                        0,
                        "-XX:TieredStopAtLevel=1 " + Realm.kdc().javaOption(),
                        POLICY,
                        Realm.kerberos(Realm.guardKeytab(), "")
                                + Realm.securedMetastore(both, "password-logins: true"))) {
            String uri = "thrift://localhost:" + forBoth.port();

            assertThat(client.errorOf("connect", uri, byPassword + "wrong")).contains("refused the password of etl");
            client.run("connect", uri, byPassword + "secret");
            assertThat(client.run("list risk big")).isEqualTo("50");
            assertThat(client.errorOf("token hive hive")).contains("hms-guard: ", "Kerberos ticket");

            Realm.logIn(client, "ann");
            client.run("connect", uri, Realm.BY_SASL);
            assertThat(client.errorOf("list risk big")).contains("hms-guard: refused a scan");
        }
    }
}
