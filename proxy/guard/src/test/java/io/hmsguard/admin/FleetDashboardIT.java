package io.hmsguard.admin;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.incidentIn;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.Schemas;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Cookie;

/** Two guards on one PostgreSQL database show the same dashboard. */
@Tag("engines")
class FleetDashboardIT extends WithBrowser {

    @Test
    void sessionsIncidentsSchemasAndFreshnessHoldOnEveryGuard(@TempDir Path root) throws Exception {
        String settings = Databases.postgres().newGuardDatabase()
                + "admin: {listen: 127.0.0.1:0, token-file: token}\nimpala: {dry-run: true}";
        Path file = Files.writeString(root.resolve("1.avsc"), Schemas.V2);
        String table =
                AvroTables.store(HourlyTable.draft(DB, "of_a_fleet", "file:" + root.resolve("t"), file.toString()));
        String policy = ("{version: 1, partitions: {max-partitions: 10}, schemas: {roots: '%s', recheck: 100ms},"
                        + " freshness: {poll-interval: 100ms, rules: {name: flume, tables: risk.%s, add-partitions: true}}}")
                .formatted(root, table);
        try (Rig watcher = Rig.onSystemClock(settings)) {
            watcher.setPolicy(policy);
            browser.open(watcher.admin.url() + "/freshness");
            browser.signIn(Rig.TOKEN);
            eventually(() -> assertThat(browser.text("#tables")).contains(table, "Impala not told"));
            Files.writeString(file, "{");
            rig = Rig.onSystemClock(settings);
            rig.setPolicy(policy);

            String error = refusalOf(() -> watcher.as("ann").get_partitions(DB, "big", ALL));
            Files.writeString(
                    Files.createDirectories(root.resolve("t/day=1/hour=1")).resolve("a.avro"), "data");

            awaitPage("/table?name=risk.big&period=1h", "#callers", "ann");
            browser.search(error.substring(0, error.indexOf("[incident")));
            assertThat(browser.text("#list")).contains("1 incident", incidentIn(error));
            awaitPage("/schemas", "#tables", table, "stale");
            awaitPage("/freshness", "main", "Watched by the guard at", "for a new file", "day=1/hour=1");

            Cookie session = Iterables.getOnlyElement(browser.driver.manage().getCookies());
            browser.find(".quiet").click();
            eventually(() -> assertThat(watcher.admin
                            .get("/", "Cookie", session.getName() + "=" + session.getValue())
                            .statusCode())
                    .isEqualTo(401));

            rig.tap.close();
        }
        try (Rig third = Rig.onSystemClock(settings)) {
            third.tap.close();
            third.setPolicy(policy);
            for (Rig guard : List.of(rig, third)) {
                browser.driver.manage().deleteAllCookies();
                browser.open(guard.admin.url() + "/freshness");
                browser.signIn(Rig.TOKEN);
                eventually(() -> assertThat(browser.text("main"))
                        .contains("Reading the tables under freshness rules failed", table, "not checked"));
            }
        }
    }
}
