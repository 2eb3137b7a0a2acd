package io.hmsguard.admin;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.incidentIn;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.Schemas;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

class DashboardIT extends WithBrowser {

    @BeforeEach
    void start() throws Exception {
        rig = new Rig("rules: [{name: risk, tables: 'risk.*', max-partitions: 10}]");
    }

    private static List<String> pages(String incident) {
        return List.of(
                "/",
                "/incidents",
                "/incidents/" + incident,
                "/table?name=risk.big",
                "/schemas",
                "/freshness",
                "/policy");
    }

    @Test
    void theOverviewStartsWithAdviceAndFillsItselfLive() throws Exception {
        open("/");
        assertThat(browser.text("main"))
                .contains("No listings in the last 24h", "hive.metastore.uris", "Nothing was refused");

        rig.as("reports").get_partitions(DB, "ten", ALL);
        String id = incidentIn(refuse("notebook"));

        eventually(() -> assertThat(browser.text("#latest")).contains(id));
        assertThat(browser.text(".tile.refused strong")).isEqualTo("1");
        assertThat(browser.text(".tile.served")).contains("10 partitions");
        assertThat(browser.text("#rankings")).contains("risk.big", "notebook", "reports");
        assertThat(browser.text("#metastore")).contains("answers in", "get_partitions");
        assertThat(browser.text("#chart .u-legend")).containsPattern("Served\\D*1\\s*Refused\\D*1");
        assertThat(browser.takeErrors()).isEmpty();
    }

    @Test
    void aPastedErrorLeadsByKeyboardToWhyAndToARuleThatWorks() throws Exception {
        refuse("someone-else");
        String error = refuse("notebook");
        rig.admin.awaitIncidents(2);
        open("/policy");

        browser.type("/", error, Keys.ENTER);
        eventually(() -> assertThat(browser.count("#list tbody tr")).isOne());
        for (int i = 0; i < 25 && !browser.text(":focus").equals(incidentIn(error)); i++) {
            browser.type(Keys.TAB);
        }
        browser.type(Keys.ENTER);

        eventually(() -> assertThat(browser.text("#why")).contains("more than 10 partitions", "rule \"risk\""));
        assertThat(browser.text("#facts"))
                .contains("notebook", "as claimed by the client", "127.0.0.1", "get_partitions");
        assertThat(browser.text("#remedy")).contains("Filter on desk or day");
        assertThat(browser.text("#placement")).startsWith("Replace the text of");
        rig.setPolicy(browser.text("#remedy pre"));
        assertThat(rig.as("notebook").get_partitions(DB, "big", ALL)).hasSize(50);
    }

    @Test
    void theListPagesAndKeepsItsFiltersInTheAddress() {
        open("/incidents");
        assertThat(browser.text("#list")).contains("No incidents yet");
        refuse("other");
        for (int i = 0; i < 52; i++) {
            rig.clock.advance(Duration.ofMinutes(1));
            refuse("etl");
        }
        rig.admin.awaitIncidents(53);

        browser.find("[name=user]").sendKeys("etl", Keys.ENTER);
        eventually(() -> assertThat(browser.driver.getCurrentUrl()).contains("user=etl"));
        assertThat(browser.count("#list tbody tr")).isEqualTo(50);
        browser.follow("[rel=next]");

        assertThat(browser.count("#list tbody tr")).isEqualTo(2);
        assertThat(browser.find("[name=user]").getDomProperty("value")).isEqualTo("etl");
        assertThat(browser.find(".heading .button").getDomAttribute("href")).isEqualTo("/incidents.csv?user=etl");
        open("/incidents?user=nobody");
        assertThat(browser.text("#list")).contains("No incident matches");
    }

    @Test
    void aTablesPageShowsItsSizeKeysAndPermittedCallersToo() throws Exception {
        rig.as("reports").get_partitions_ps(DB, "big", List.of("desk001"), ALL);
        refuse("notebook");
        rig.admin.awaitIncidents(1);
        open("/incidents");

        browser.follow("#list a[href^='/table']");

        assertThat(browser.text("#facts")).contains("50", "desk string", "day string");
        assertThat(browser.text("#callers")).containsSubsequence("reports", "10", "notebook");
        open("/table?name=risk.missing");
        assertThat(browser.text("#facts")).contains("did not describe it");
    }

    @Test
    void thePolicyPageShowsHitsAndThenAReloadError() throws Exception {
        refuse("notebook");
        rig.admin.awaitIncidents(1);
        open("/policy");
        assertThat(browser.text("#rules tbody tr"))
                .containsPattern("(?s)risk.*reject.*10.*unlimited\\s+0\\s+1\\s+0\\s+0");

        Files.writeString(rig.path("policy.yaml"), "version: 1\nmoed: observe");

        eventually(() -> assertThat(browser.text("#problems")).contains("policy.yaml:2", "did you mean \"mode\""));
        assertThat(browser.text("#warnings")).contains("The last good policy stays in force");
        assertThat(browser.text("#rules")).contains("risk");
    }

    @Test
    void theSchemaPagesShowVersionsDifferencesHitsAndStaleness(@TempDir Path root) throws Exception {
        open("/schemas");
        assertThat(browser.text("#tables")).contains("The schema cache is off");
        rig.setPolicy("version: 1\nschemas: {roots: '" + root + "', inline: true}");
        Path file = Files.writeString(root.resolve("<img id=injected>.avsc"), Schemas.V1);
        String table = AvroTables.withUrl(file);
        AvroTables.read(rig.api(), table);
        eventually(() -> assertThat(browser.text("#files")).containsPattern("(?s)<img id=injected>.*fresh.*1\\s*$"));

        Files.writeString(file, Schemas.record("{'name':'price','type':'double','doc':'<img id=injected>'}"));
        rig.clock.advance(Duration.ofSeconds(10));
        eventually(() -> assertThat(browser.text("#tables")).contains("incompatible", "overwritten in place"));
        Files.delete(file);
        rig.clock.advance(Duration.ofSeconds(10));
        eventually(() -> assertThat(browser.text("#files")).contains("stale", "no such file"));
        browser.emulate(375, "dark");
        browser.follow("#tables a");

        assertThat(browser.text("#history"))
                .containsSubsequence("Version 2", "+ price double", "- id bigint", "Version 1", "stale");
        assertThat(browser.count("#injected")).isZero();
        assertThat((Long) browser.driver.executeScript("return document.documentElement.scrollWidth"))
                .isLessThanOrEqualTo(375);
        open("/policy");
        assertThat(browser.text("#schema-rules")).contains("default", "yes");
        assertThat(browser.takeErrors()).isEmpty();
    }

    @Test
    void theFreshnessPageShowsRollsLagStatementsAndErrors(@TempDir Path root) throws Exception {
        open("/freshness");
        assertThat(browser.text("#tables")).contains("No table is kept fresh");
        String table = AvroTables.store(
                HourlyTable.draft(DB, getClass().getSimpleName().toLowerCase(Locale.ROOT), "file:" + root, ""));
        try (Coordinator impala = new Coordinator(0, (sql, options) -> {
                    throw new IllegalStateException("AuthorizationException: <img id=injected>");
                });
                Rig live = Rig.onSystemClock("impala: {uris: '" + Loopback.uri(impala.port()) + "'}")) {
            live.setPolicy("version: 1\nfreshness: {poll-interval: 100ms, rules: {name: flume, tables: risk." + table
                    + ", add-partitions: true}}");
            browser.driver.get(live.admin.url() + "/freshness");
            live.admin.awaitMetric("watched_tables", 1);
            for (String folder : List.of("day=1/hour=2", "<img id=injected>")) {
                Files.writeString(Files.createDirectories(root.resolve(folder)).resolve("1.avro"), "data");
            }

            eventually(() -> assertThat(browser.text("#tables"))
                    .contains(
                            "REFRESH `risk`.`" + table
                                    + "` PARTITION (`day`='1', `hour`='2') failed: AuthorizationException",
                            "<img id=injected> holds files, but fits no partition")
                    .doesNotContain("none yet"));
            browser.emulate(375, "dark");
            browser.follow("#tables a");
            assertThat(browser.text("#statements"))
                    .contains("PARTITION (`day`='1', `hour`='2')", "AuthorizationException", "failed");
            assertThat(browser.text("#summary")).contains("1 pending");
            assertThat(browser.count("#injected")).isZero();
            assertThat((Long) browser.driver.executeScript("return document.documentElement.scrollWidth"))
                    .isLessThanOrEqualTo(375);
            assertThat(browser.takeErrors()).isEmpty();
        }
    }

    @Test
    void usersTextStaysTextOnEveryPage() throws Exception {
        String markup = "=<img id=injected src=x>";
        String filter = "day > \"\" or\ndesk = '" + markup + "'";
        String id =
                incidentIn(refusalOf(() -> rig.as(markup + "\"\n").get_partitions_by_filter(DB, "big", filter, ALL)));
        rig.api().get_partitions(DB, markup, (short) 1);
        rig.admin.awaitIncidents(1);

        for (String page : List.of(
                "/", "/incidents", "/incidents/" + id, "/table?name=risk.big", PageLinks.table(DB + "." + markup))) {
            open(page);

            assertThat(browser.text("main")).as(page).contains(markup);
            assertThat(browser.count("#injected")).as(page).isZero();
        }
        open(PageLinks.to("/incidents", "q", "\">" + markup));
        assertThat(browser.count("#injected")).isZero();
        assertThat(browser.takeErrors()).isEmpty();
    }

    @Test
    void everyPageFitsAPhoneAndFollowsTheColourScheme() {
        String id = incidentIn(refuse("a-user-with-quite-a-long-name-".repeat(4)));
        rig.admin.awaitIncidents(1);
        String light = "";
        for (String scheme : List.of("light", "dark")) {
            browser.emulate(375, scheme);
            for (String page : pages(id)) {
                open(page);

                assertThat((Long) browser.driver.executeScript("return document.documentElement.scrollWidth"))
                        .as(page)
                        .isLessThanOrEqualTo(375);
            }
            String background = browser.find("body").getCssValue("background-color");
            assertThat(background).isNotEqualTo(light);
            light = background;
        }
        assertThat(browser.takeErrors()).isEmpty();
    }

    @Test
    void anOutageAndAWrongAddressAreExplained() throws Exception {
        open("/incidents/0123456789");
        assertThat(browser.text("#error")).contains("no such incident");

        rig.tap.close();

        eventually(() -> assertThat(browser.text("#warnings")).contains("No metastore answers"));
    }

    @Test
    void theTokenSignsInAndOut() throws Exception {
        try (Rig secured = AccessTest.withToken()) {
            browser.driver.get(secured.admin.url() + "/incidents?user=etl");
            browser.find("[name=token]").sendKeys("wrong", Keys.ENTER);
            eventually(() -> assertThat(browser.text("[role=alert]")).contains("not the admin token"));

            browser.find("[name=token]").sendKeys(Rig.TOKEN, Keys.ENTER);
            eventually(() -> assertThat(browser.driver.getCurrentUrl()).endsWith("/incidents?user=etl"));

            browser.find(".quiet").click();
            eventually(() -> assertThat(browser.driver.getCurrentUrl()).endsWith("/login"));
            browser.driver.get(secured.admin.url() + "/policy");
            assertThat(browser.count("[name=token]")).isOne();
        }
    }
}
