package io.hmsguard.admin;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.incidentIn;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.nio.file.Files;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.Test;

/** What the overview, table and policy pages say is true, or says how old it is. */
class TruthfulPagesIT extends WithBrowser {

    @Test
    void aTablesSizeFollowsItWithinSeconds() throws Exception {
        rig = new Rig("");
        SampleTable table = Metastores.newTable(1, 2);
        open("/table?name=risk." + table.name());
        assertThat(browser.text("#facts .large")).isEqualTo("2");

        rig.direct().api().append_partition(DB, table.name(), List.of("new", "1"));
        rig.clock.advance(Duration.ofSeconds(2));

        eventually(() -> assertThat(browser.text("#facts .large")).isEqualTo("3"));
    }

    @Test
    void rulesShowTheirActionBothLimitsAndWhetherTheyAreShadowed() throws Exception {
        rig = Rig.scripted("max-partitions: 20, over-limit: pace, rules: ["
                + "{name: trial, tables: 'risk.*', mode: observe},"
                + "{name: etl, tables: 'risk.*', users: [etl, ann], over-limit: reject, max-names: 77},"
                + "{name: too-late, tables: risk.big, users: etl}, {name: bob, users: bob}]");

        open("/table?name=risk.big");
        assertThat(browser.text("#facts"))
                .containsSubsequence(
                        "trial observe",
                        "etl reject",
                        "max-names 77",
                        "too-late",
                        "\"etl\" matches first",
                        "default pace")
                .containsOnlyOnce("Not in force");
        open("/policy");
        assertThat(browser.text("#rules"))
                .containsSubsequence("too-late", "Not in force", "bob")
                .containsOnlyOnce("Not in force");

        rig.setPolicy(
                "version: 1\nschemas: {rules: [{name: wide, tables: 'risk.*'}, {name: narrow, tables: 'risk.b*'}]}");
        awaitPage("/policy", "#schema-rules", "\"wide\" matches first");
    }

    @Test
    void aTablesLastHourIsAnHourAndHasTheCallersWhoWereRefusedAsBusy() throws Exception {
        rig = Rig.scripted("max-partitions: 10");
        rig.clock.advance(Duration.between(
                rig.clock.instant(),
                rig.clock.instant().truncatedTo(ChronoUnit.HOURS).plusSeconds(3660)));
        rig.as("earlier").get_partitions(DB, "ten", ALL);
        rig.clock.advance(Duration.ofMinutes(90));
        rig.as("lately").get_partitions(DB, "ten", ALL);
        refusalOf(() -> rig.as("crowded-out").get_partitions(DB, "big", ALL));
        rig.admin.awaitIncidents(1);
        // However a call comes to be busy, it leaves an incident and no traffic.
        try (Handle database = Databases.open(rig.settings())) {
            database.execute("UPDATE incidents SET verdict = 'BUSY', table_name = 'risk.ten'");
        }

        awaitPage("/table?name=risk.ten&period=1h", "#callers", "lately", "crowded-out");
        assertThat(browser.text("#callers")).doesNotContain("earlier");
        awaitPage("/table?name=risk.ten&period=24h", "#callers", "lately", "crowded-out", "earlier");
    }

    @Test
    void theOverviewRanksByRefusalsAndSaysWhatWasPruned() throws Exception {
        rig = Rig.scripted(
                "max-partitions: 10, over-limit: pace, rules: [{name: strict, users: zoe, over-limit: reject}]");
        refuse("zoe");
        for (int user = 0; user < 6; user++) {
            for (String table : List.of("big", "eleven")) {
                rig.clock.advance(Duration.ofSeconds(1));
                rig.as("paced-" + user).get_partitions(DB, table, ALL);
            }
        }
        rig.admin.awaitIncidents(13);
        open("/");
        assertThat(browser.text("#rankings section:nth-child(2) li")).startsWith("zoe");
        assertThat(browser.text("#pruned")).isBlank();

        try (Handle database = Databases.open(rig.settings())) {
            database.execute("DELETE FROM incidents WHERE user_name = 'zoe'");
        }
        awaitPage("/", "#pruned", "count 13 incidents", "have 12 of them", "incidents.max-count");
    }

    @Test
    void withTheGuardDownABannerGivesTheLastUpdateAndNothingStaysGreen() throws Exception {
        rig = Rig.scripted("");
        awaitPage("/", "#metastore", "answers in");
        assertThat(browser.find("#outdated").isDisplayed()).isFalse();

        rig.stop();

        eventually(() ->
                assertThat(browser.find("#outdated").getText()).containsPattern("does not answer.*\\d:\\d\\d:\\d\\d"));
        assertThat(browser.find(".split").getCssValue("filter")).isEqualTo("grayscale(1)");
        rig.start();
    }

    @Test
    void aPanelGoesOnUpdatingAroundSelectedTextAndFocus() throws Exception {
        rig = Rig.scripted("max-partitions: 10");
        String first = incidentIn(refuse("ann"));
        rig.admin.awaitIncidents(1);
        open("/");
        browser.driver.executeScript(
                "const link = document.querySelector('#latest a.id'); link.focus(); getSelection().selectAllChildren(link)");

        rig.clock.advance(Duration.ofSeconds(1));
        refuse("bob");

        eventually(() -> assertThat(browser.text("#latest")).containsSubsequence("bob", "ann"));
        assertThat(browser.text(":focus")).isEqualTo(first);
        assertThat(browser.driver.executeScript("return getSelection().toString()"))
                .isEqualTo(first);

        for (int i = 0; i < 6; i++) {
            rig.clock.advance(Duration.ofSeconds(1));
            refuse("user-" + i);
        }
        eventually(() -> assertThat(browser.text("#latest")).contains("user-5").doesNotContain(first));
        assertThat(browser.count("#latest tbody tr")).isEqualTo(6);
    }

    @Test
    void anUnclosedQuoteIsShownOnItsOwnLine() throws Exception {
        rig = Rig.scripted("");
        Files.writeString(
                rig.path("policy.yaml"),
                "version: 1\nschemas:\n  roots: [http://ann:secret@host/]\npartitions:\n  message: \"Ask <b>us\n  max-partitions: 5\n  max-names: 6\n");

        awaitPage("/policy", "#problems", "policy.yaml:5", "is not closed");

        assertThat(browser.text(".excerpt .refused")).isEqualTo("  message: \"Ask <b>us");
        assertThat(browser.text(".excerpt")).contains("roots").doesNotContain("secret");
    }

    @Test
    void smallScreensCutNoNameOrTime() throws Exception {
        String user = "a_service_account_with_a_long_name@EXAMPLE.COM";
        rig = Rig.scripted("rules: [{name: a_rule_with_quite_a_long_name_for_its_users, users: '" + user
                + "', max-partitions: 10}]");
        String id = incidentIn(refuse(user));
        rig.admin.awaitIncidents(1);

        for (String page : List.of("/", "/incidents", "/incidents/" + id, "/table?name=risk.big", "/policy")) {
            assertWholeOnSmallScreens(page, user);
        }
    }
}
