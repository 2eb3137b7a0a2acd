package io.hmsguard.notify;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.feature.Failure;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.store.StateStore;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.ManualClock;
import io.hmsguard.testing.Refusals;
import io.hmsguard.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NotifyTest {
    private static final String BLOCK = "'action': 'block', 'for': '1h', 'user': 'crawler', 'reason': 'It floods.'";

    @AutoClose
    private final ChatEndpoint chat = new ChatEndpoint();

    @AutoClose
    private final Rig rig = Rig.scripted("max-partitions: 10", chat.setting());

    NotifyTest() throws Exception {}

    private String refuse(String user) {
        return refusalOf(() -> rig.as(user).get_partitions(DB, "big", ALL));
    }

    private void awaitMessages(int count) {
        eventually(() -> assertThat(chat.texts).hasSize(count));
    }

    @Test
    void anIncidentAndAnOverrideEachGetAMessageWithALink() throws Exception {
        String incident = Refusals.incidentIn(refuse("ann"));
        refuse("ann");
        rig.override(BLOCK);
        rig.clock.advance(Duration.ofHours(1));

        awaitMessages(3);
        assertThat(chat.texts.get(0))
                .contains("refused", "`risk.big` by `ann`")
                .endsWith(rig.admin.url() + "/incidents/" + incident);
        assertThat(chat.texts.get(1))
                .contains("block of `user crawler` holds until", "It floods.")
                .endsWith("/overrides");
        assertThat(chat.texts.get(2)).contains("has expired");
    }

    @Test
    void aStormBecomesOneSummaryAMinuteAndHidesNoOverride() throws Exception {
        for (int i = 0; i < 40; i++) {
            refuse("user" + i);
        }
        rig.override(BLOCK);
        awaitMessages(4);
        assertThat(chat.texts.get(3)).contains("block of");

        rig.clock.advance(Duration.ofMinutes(1));
        awaitMessages(5);
        refuse("late");
        rig.clock.advance(Duration.ofMinutes(1));
        awaitMessages(6);
        assertThat(chat.texts.get(4))
                .contains("37 more incidents", "on risk.big` (1)")
                .endsWith("/incidents");
        assertThat(chat.texts.get(5)).contains("1 more", "late");

        rig.clock.advance(Duration.ofMinutes(1));
        refuse("calm");
        awaitMessages(7);
        assertThat(chat.texts.get(6)).contains("by `calm`");
    }

    @Test
    void aFailingEndpointIsTriedAgainAndItsUrlIsNeverShown() throws Exception {
        try (CapturedLog log = new CapturedLog()) {
            chat.status.set(503);
            refuse("ann");
            rig.admin.awaitMetric("notifications_total{result=\"failed\"", 1);
            assertThat(rig.admin.get("/").body()).contains("HTTP status 503").doesNotContain(ChatEndpoint.SECRET);

            chat.status.set(200);
            rig.clock.advance(Duration.ofSeconds(2));
            awaitMessages(1);

            chat.close();
            refuse("bob");
            rig.admin.awaitMetric("notifications_total{result=\"failed\"", 2);
            assertThat(log.text() + rig.settings())
                    .contains("cannot be reached")
                    .doesNotContain(ChatEndpoint.SECRET);
        }
        assertThatThrownBy(() -> Databases.settings(Path.of("."), "notify: {url: 'chat/" + ChatEndpoint.SECRET + "'}"))
                .hasMessageContaining("notify.url")
                .hasMessageNotContaining(ChatEndpoint.SECRET);
    }

    @Test
    void aSilentEndpointDelaysNothing() throws Exception {
        chat.status.set(0);
        refuse("ann");
        eventually(() -> assertThat(chat.requests).hasValue(1));

        refuse("bob");
        rig.override(BLOCK);
        rig.admin.awaitIncidents(2);

        assertThat(rig.admin.metric("notifications_total"))
                .as("the first post is still open")
                .isZero();
    }

    @Test
    void aBrokenSchemaFileGetsOneMessage() throws Exception {
        Path file = Files.writeString(Files.createDirectory(rig.path("schemas")).resolve("big.avsc"), "not a schema");
        rig.setPolicy("{version: 1, schemas: {inline: true, roots: ['file://" + file.getParent() + "']}}");
        Table table = rig.catalog().table(DB, "big");
        table.putToParameters("avro.schema.url", "file://" + file);
        rig.catalog().alter_table(DB, "big", table);
        var api = rig.api();

        eventually(() -> {
            api.get_table_req(new GetTableRequest(DB, "big"));
            rig.clock.advance(Duration.ofSeconds(1));
            assertThat(chat.texts).singleElement().asString().contains("big.avsc", "is failing", "/schemas");
        });
    }

    @Test
    void twoGuardsTellOfAFailureOnceAndAgainAfterItWasMended() throws Exception {
        List<Failure> failures =
                new ArrayList<>(List.of(new Failure("The freshness of logs.web", "Impala is down", "/freshness")));
        ManualClock clock = new ManualClock();
        Notifier notifier = new Notifier(rig.settings().notifications(), new Metrics(), clock);
        try (BackgroundTasks tasks = new BackgroundTasks();
                StateStore store = StateStore.forGuard(rig.path("shared"))) {
            notifier.scheduleTasks(tasks, "https://guard.example");
            List<NotifyFeature> guards = Stream.generate(
                            () -> new NotifyFeature(notifier, () -> failures, store, clock))
                    .limit(2)
                    .toList();
            Runnable twoMinutes = () -> {
                guards.forEach(NotifyFeature::look);
                clock.advance(Duration.ofMinutes(2));
                guards.forEach(NotifyFeature::look);
            };
            twoMinutes.run();
            twoMinutes.run();
            failures.clear();
            twoMinutes.run();
            failures.add(new Failure("The freshness of logs.web", "HDFS is down", "/freshness"));
            twoMinutes.run();

            awaitMessages(2);
            assertThat(chat.texts.get(0)).contains("Impala is down").endsWith("https://guard.example/freshness");
            assertThat(chat.texts.get(1)).contains("HDFS is down");

            failures.clear();
            NotifyFeature restarted = new NotifyFeature(notifier, () -> failures, store, clock);
            for (int i = 0; i < 4; i++) {
                if (i == 2) {
                    failures.add(new Failure("The freshness of logs.web", "The folder is gone", "/freshness"));
                }
                restarted.look();
                clock.advance(Duration.ofMinutes(2));
            }
            awaitMessages(3);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<!channel>",
                "@here",
                "<users/all>",
                "<https://a.example|b>",
                "[a](http://192.0.2.1)",
                "`\n@all `",
                "example.com/x",
                "WWW.example",
                "&lt;!here&gt;"
            })
    void othersTextCannotBecomeAMentionOrALink(String text) {
        assertThat(ChatText.code(text))
                .matches("`[^`<>@&\\[\\]\\n]+`")
                .doesNotContainIgnoringCase("://", ".com", "www.");
    }
}
