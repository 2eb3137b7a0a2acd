package io.hmsguard.admin;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hmsguard.notify.ChatEndpoint;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.sandbox.Scratch;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Browser;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Refusals;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.openqa.selenium.Keys;

/** The runbook's tasks, in a browser and by the launcher, on two guards that share PostgreSQL and a real metastore. */
@Tag("engines")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OnCallIT {
    private static final String POLICY = """
            version: 1
            partitions: {max-partitions: 10}
            writes: {rules: [{name: production, tables: risk.big, deny: drop}]}
            """;

    private final List<Client> clients = new CopyOnWriteArrayList<>();
    private Scratch scratch;
    private ChatEndpoint chat;
    private GuardProcess first;
    private GuardProcess second;
    private Browser browser;

    @BeforeAll
    void startTheFleet() throws Exception {
        scratch = Scratch.create("on-call");
        chat = new ChatEndpoint();
        String settings = chat.setting() + Databases.postgres().newGuardDatabase();
        first = start("first", settings);
        second = start("second", settings);
    }

    private GuardProcess start(String name, String settings) throws IOException {
        return GuardProcess.withFiles(
                Files.createDirectory(scratch.path().resolve(name)),
                Metastores.hive4().port(),
                "-XX:TieredStopAtLevel=1",
                POLICY,
                settings);
    }

    @BeforeEach
    void takeTheBrowser() {
        browser = Browser.shared();
    }

    @AfterEach
    void disconnect() throws IOException {
        browser.leave();
        for (Client client : clients) {
            client.close();
        }
    }

    @AfterAll
    void stop() throws IOException {
        try (Scratch folder = scratch;
                ChatEndpoint endpoint = chat;
                GuardProcess one = first;
                GuardProcess other = second) {
            // All close, also if one did not start.
        }
    }

    private ThriftHiveMetastore.Client connect(GuardProcess guard, String user) throws Exception {
        Client client = Client.connect(guard.port());
        clients.add(client);
        client.api().set_ugi(user, new ArrayList<>());
        return client.api();
    }

    /** Runs a command on the first guard's host. */
    private String command(Object... words) throws IOException {
        Finished run = Finished.run(
                "",
                Stream.of(new Object[] {GuardProcess.launcher()}, words, new Object[] {
                            "--config", scratch.path().resolve("first/settings.yaml")
                        })
                        .flatMap(Arrays::stream)
                        .toArray());
        assertThat(run.status()).as(run.output()).isZero();
        return run.output();
    }

    private static void withinTwoSeconds(ThrowingRunnable assertion) {
        await().pollInterval(Duration.ofMillis(50))
                .pollInSameThread()
                .atMost(Duration.ofSeconds(2))
                .ignoreExceptions()
                .untilAsserted(assertion);
    }

    private void signInOnTheWayToTheForm() throws IOException {
        browser.follow("#sign-in");
        browser.signIn(Files.readString(scratch.path().resolve("first/state/admin.token"))
                .strip());
    }

    private void awaitText(String selector, String... texts) {
        eventually(() -> assertThat(browser.text(selector)).contains(texts));
    }

    @Test
    void aRefusedJobIsLetThroughFromItsIncidentOnAnotherGuard() throws Exception {
        var etl = connect(second, "etl");
        String incident = Refusals.incidentIn(refusalOf(() -> etl.get_partitions(DB, "big", ALL)));
        eventually(() ->
                assertThat(chat.texts).anyMatch(text -> text.endsWith(second.adminUrl() + "/incidents/" + incident)));
        eventually(() -> {
            browser.open(first.adminUrl() + "/incidents/" + incident);
            assertThat(browser.count("#allow")).isOne();
        });
        browser.takeErrors();

        browser.follow("#allow");
        signInOnTheWayToTheForm();
        browser.find("#new-override [name=by]").sendKeys("ann", Keys.ENTER);
        awaitText("#in-force", "allow", "user etl on risk.big", "Incident " + incident, "by ann at 127.0.0.1");
        withinTwoSeconds(() -> assertThat(etl.get_partitions(DB, "big", ALL)).hasSize(50));
        assertRefused(() -> etl.get_partitions(DB, "eleven", ALL));

        browser.find("#in-force button").click();
        awaitText("#past", "user etl on risk.big", "ended by");
        withinTwoSeconds(() -> assertRefused(() -> etl.get_partitions(DB, "big", ALL)));
        assertThat(browser.takeErrors()).isEmpty();
    }

    @Test
    void aFloodOnOneGuardIsSeenAndStoppedFromTheOther() throws Exception {
        var crawler = connect(second, "crawler");
        FutureTask<String> flood = new FutureTask<>(() -> refusalOf(() -> {
            for (int i = 0; i < 100_000; i++) {
                crawler.get_table_req(new GetTableRequest(DB, "big"));
            }
        }));
        new Thread(flood, "crawler").start();

        browser.open(first.adminUrl() + "/callers");
        awaitText("#callers tbody tr", "crawler", "127.0.0.1 through", ":" + second.port());
        assertThat(command("top")).containsSubsequence("GUARD", "crawler", ":" + second.port());

        browser.follow("#callers .block-user[href*=crawler]");
        signInOnTheWayToTheForm();
        browser.find("#new-override [name=for]").sendKeys(Keys.chord(Keys.CONTROL, "a"), "a while");
        browser.find("#new-override [name=reason]").sendKeys("It floods.", Keys.ENTER);
        awaitText("#mistake", "is not a duration");
        browser.find("#new-override [name=for]").sendKeys(Keys.chord(Keys.CONTROL, "a"), "4s", Keys.ENTER);
        awaitText("#warnings", "Blocked: user crawler", "It floods.");
        assertThat(flood.get(2, TimeUnit.SECONDS)).contains("blocked user crawler until", "It floods.");

        awaitText("#past", "user crawler", "expired");
        assertThat(crawler.get_all_databases()).contains(DB);
        eventually(() -> assertThat(chat.texts)
                .filteredOn(text -> text.contains("`user crawler` has expired"))
                .hasSize(1));
    }

    @Test
    void aBlockFromTheCommandLineReachesTheFleetAndOutlivesItsDeath() throws Exception {
        var looping = connect(second, "looping");
        looping.get_all_databases();

        String id = command("block", "--user", "looping", "--for", "1h", "--reason", "<b>@here</b> it floods")
                .strip()
                .replaceFirst("(?s).* ", "");
        withinTwoSeconds(() -> assertRefused(looping::get_all_databases).contains("until 2", "it floods"));
        eventually(() -> assertThat(chat.texts)
                .filteredOn(text -> text.contains(id))
                .singleElement()
                .asString()
                .doesNotContain("@here", "<b>"));

        SampleTable table = Metastores.newTable(1, 1);
        connect(second, "bob").drop_table(DB, table.name(), false);
        assertRefused(() -> connect(first, "bob").drop_database(DB, true, true));
        eventually(() -> assertThat(new AdminClient(first.adminUrl()).changes("?user=bob"))
                .map(change -> change.get("outcome").asText())
                .containsExactlyInAnyOrder("passed", "denied"));
        for (GuardProcess guard : List.of(first, second)) {
            guard.child().kill();
        }
        for (GuardProcess guard : List.of(first, second)) {
            guard.restart();
            assertRefused(() -> connect(guard, "looping").get_all_databases());
        }

        assertThat(command("changes", "--table", DB + "." + table.name()))
                .containsSubsequence("drop_database", "denied", "bob", "drop_table", "passed");
        browser.open(second.adminUrl() + "/changes");
        assertThat(browser.text("#warnings")).contains("Blocked: user looping", "<b>@here</b> it floods");
        browser.find("[name=table]").sendKeys(table.name(), Keys.ENTER);
        eventually(() -> assertThat(browser.count("#changes tbody tr")).isOne());
        assertThat(browser.text("#changes")).contains("bob", "127.0.0.1", "drop_table", "passed");

        browser.emulate(375, "dark");
        for (String page : List.of("/changes", "/overrides", "/callers")) {
            browser.open(first.adminUrl() + page);
            assertThat(browser.driver.executeScript("return document.documentElement.scrollWidth"))
                    .as(page)
                    .isEqualTo(browser.driver.executeScript("return document.documentElement.clientWidth"));
        }

        var again = connect(second, "looping");
        command("overrides", "--end", id);
        withinTwoSeconds(() -> assertThat(again.get_all_databases()).contains(DB));
    }
}
