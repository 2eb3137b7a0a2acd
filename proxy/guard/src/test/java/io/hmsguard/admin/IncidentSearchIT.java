package io.hmsguard.admin;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.incidentIn;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import io.hmsguard.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** From a user's complaint to the incident, and on to a rule that works. */
class IncidentSearchIT extends WithBrowser {
    private static final String POLICY = """
            version: 1
            partitions:
              max-partitions: unlimited
              rules:
                - name: risk
                  tables: ["risk.*"]
                  max-partitions: 10
            """;
    private static final String FRAME =
            "\n\tat org.apache.spark.sql.hive.client.Shim_v0_13.getAllPartitions(HiveShim.scala:797)";

    @BeforeEach
    void start() throws Exception {
        rig = new Rig("");
        rig.setPolicy(POLICY);
    }

    @Test
    void whateverIsPastedOrTypedFindsItsIncident() {
        refusalOf(() -> rig.as("dave").get_partitions(DB, "eleven", ALL));
        String error = refuse("carol");
        String id = incidentIn(error);
        rig.admin.awaitIncidents(2);
        open("/incidents");
        assertThat(browser.text("#count")).isEqualTo("2 incidents");

        for (String text : List.of(
                "Py4JJavaError: job 1767225600 failed" + FRAME.repeat(80) + "\nCaused by: " + error + FRAME,
                FRAME.repeat(2000) + "\n" + error,
                "hi, I got incident " + id + ", can you look?",
                "is " + id.toUpperCase(Locale.ROOT) + " mine?",
                error.replace("[incident ", "[incident\n> "),
                error.replace(id, id.substring(0, 4) + "\n" + id.substring(4)),
                FRAME.repeat(10) + error.substring(0, error.indexOf(" [incident")),
                "carol ",
                "big",
                "carol big")) {
            browser.search(text);

            assertThat(browser.text("#list")).as(Ascii.truncate(text, 80, "")).contains("1 incident", id);
            assertThat(browser.driver.getCurrentUrl()).hasSizeLessThan(100);
        }
        for (String filter : List.of("user=carol+", "table=risk.big+", "table=BIG")) {
            open("/incidents?" + filter);
            assertThat(browser.text("#list")).as(filter).contains("1 incident", id);
        }
        for (String other : List.of("carol eleven", "incident 0123456789 on risk.big, please")) {
            browser.search(other);
            assertThat(browser.text("#list")).contains("No incident matches");
        }
        open(PageLinks.to("/incidents", "q", FRAME.repeat(100) + error));
        assertThat(browser.text("#list")).contains("1 incident", id);
        assertThat(browser.takeErrors()).isEmpty();
    }

    @Test
    void linksKeepThePeriod() {
        refuse("carol");
        rig.admin.awaitIncidents(1);

        String links = "main :not(.periods) > a:is([href^='/incidents?'], [href^='/table'], [href^='/policy?'])";
        for (String page : List.of("/?period=7d", "/policy?period=7d", "/table?name=risk.big&period=7d")) {
            open(page);
            assertThat(browser.count(links))
                    .as(page)
                    .isPositive()
                    .isEqualTo(browser.count(links + "[href$='period=7d']"));
        }
    }

    @Test
    void theRulesOfSeveralUsersPastedAsShownPaceEachInSmallBatches() throws Exception {
        List<String> users = List.of("ann", "Ann", "CN=Bob,OU=Risk");
        List<String> ids = users.stream().map(user -> incidentIn(refuse(user))).toList();
        rig.admin.awaitIncidents(3);
        List<String> lines = new ArrayList<>(POLICY.lines().toList());
        for (String id : ids) {
            open("/incidents/" + id);
            assertThat(browser.text("#placement")).contains("right below \"rules:\" on line 4");
            lines.addAll(4, browser.text("#remedy pre").lines().toList());
        }
        assertThat(browser.text("#remedy")).contains("over 10 partitions", "everyone at that address");

        rig.setPolicy(String.join("\n", lines));

        for (String user : users) {
            var api = rig.as(user);
            rig.tap.forget();
            assertThat(api.get_partitions(DB, "big", ALL)).hasSize(50);
            assertThat(rig.upstreamMethods()).doesNotContain("get_partitions").contains("get_partitions_by_names");
        }
    }
}
