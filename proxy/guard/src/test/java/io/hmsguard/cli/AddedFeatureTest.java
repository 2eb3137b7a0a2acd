package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gg.jte.Content;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.Values;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.feature.Feature;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.policy.FeaturePolicy;
import io.hmsguard.policy.Mode;
import io.hmsguard.policy.PolicyRule;
import io.hmsguard.policy.PolicySection;
import io.hmsguard.policy.RuleReader;
import io.hmsguard.policy.RuleSet;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.ManualClock;
import io.hmsguard.testing.ScriptedMetastore;
import io.javalin.config.RoutesConfig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Adds a feature that exists only in this file to a whole guard, as docs/architecture.md describes. */
class AddedFeatureTest {
    private static final Metric REFUSALS = Metric.of("closed_table_refusals", "Reads of closed tables.");

    @TempDir
    Path folder;

    /** Each rule says whether its tables are closed. */
    record ClosedTablesPolicy(RuleSet<Boolean> rules) implements FeaturePolicy {
        static final PolicySection<ClosedTablesPolicy> SECTION = new PolicySection<>(
                "closed-tables",
                4,
                ClosedTablesPolicy.class,
                (section, mode, check) -> new ClosedTablesPolicy(RuleSet.read(
                        section,
                        false,
                        Set.of(),
                        (keys, name) -> PolicyRule.of(
                                RuleReader.match(keys), Mode.read(keys), keys.value("closed", Values::bool, true)))));
    }

    static final class ClosedTablesFeature implements Feature {
        private final Supplier<ClosedTablesPolicy> policy;
        private final Metrics metrics;
        private final AtomicInteger rulesSeenByTask = new AtomicInteger();
        private boolean closed;

        ClosedTablesFeature(Supplier<ClosedTablesPolicy> policy, Metrics metrics) {
            this.policy = policy;
            this.metrics = metrics;
        }

        @Override
        public List<CallFilter> open(Connection connection) {
            return List.of(new CallFilter() {
                @Override
                public boolean wants(HiveMethod method) {
                    return method.is("get_table_req");
                }

                @Override
                public Reply onCall(Call call, Next next) {
                    TableName table = call.table().orElseThrow().name();
                    if (!policy.get().rules().inForce(match -> match.matches(table, connection.caller()))) {
                        return next.send(call);
                    }
                    metrics.counter(REFUSALS).mark();
                    return call.refuse(table + " is closed");
                }
            });
        }

        @Override
        public void scheduleTasks(BackgroundTasks tasks) {
            tasks.repeat(
                    "closed-tables",
                    Duration.ofMillis(10),
                    () -> rulesSeenByTask.set(policy.get().rules().rules().size()));
        }

        @Override
        public void addRoutes(RoutesConfig routes, PageWriter pages) {
            routes.get(
                    "/closed",
                    request -> pages.write(
                            request, "Closed", html -> html.writeContent("Rules seen: " + rulesSeenByTask)));
        }

        @Override
        public List<NavigationLink> navigation() {
            return List.of(new NavigationLink("Closed tables", "/closed"));
        }

        @Override
        public Optional<Content> tablePanel(TableName table) {
            return Optional.of(html -> html.writeContent("Rules that close it: "
                    + policy.get().rules().covering(table).size()));
        }

        @Override
        public void close() {
            closed = true;
        }
    }

    private static List<Features.Registration> features() {
        List<Features.Registration> features = new ArrayList<>(Features.ALL);
        features.add(new Features.Registration(
                ClosedTablesPolicy.SECTION,
                guard -> new ClosedTablesFeature(guard.policy.section(ClosedTablesPolicy.class), guard.metrics)));
        return features;
    }

    @Test
    void oneEntryAddsItsPolicySectionFilterMetricTaskAndPages() throws Exception {
        Path policy = Files.writeString(
                folder.resolve("policy.yaml"), "{version: 1, closed-tables: {rules: [{name: old, tables: 'old.*'}]}}");
        ManualClock clock = new ManualClock();
        ClosedTablesFeature feature;
        try (ScriptedMetastore metastore = new ScriptedMetastore();
                Guard guard = new Guard(
                        Databases.settings(folder, """
                        listen: 127.0.0.1:0
                        admin: {listen: 127.0.0.1:0}
                        metastore: {uris: '%s'}
                        policy: policy.yaml""".formatted(Loopback.uri(metastore.port()))),
                        features(),
                        clock,
                        clock)) {
            guard.start();
            feature = guard.earlierFeature(ClosedTablesFeature.class);
            AdminClient admin = new AdminClient("http://127.0.0.1:" + guard.adminPort());
            try (Client client = Client.connect(guard.port())) {
                assertThatThrownBy(() -> client.api().get_table_req(new GetTableRequest("old", "t")))
                        .hasMessageContaining("old.t is closed");
                assertThatThrownBy(() -> client.api().get_table_req(new GetTableRequest("other", "t")))
                        .isInstanceOf(NoSuchObjectException.class);
                assertThat(admin.metric("closed_table_refusals_total")).isOne();
                eventually(() -> assertThat(admin.get("/closed").body()).contains("Rules seen: 1", "<title>Closed"));
                assertThat(admin.get("/").body())
                        .containsSubsequence(">Schemas<", ">Freshness<", "href=\"/closed\"", ">Policy<", "In flight");
                assertThat(admin.get("/table?name=old.t").body()).contains("Rules that close it: 1");

                Files.writeString(policy, "version: 1");
                guard.reloadPolicy();
                assertThatThrownBy(() -> client.api().get_table_req(new GetTableRequest("old", "t")))
                        .isInstanceOf(NoSuchObjectException.class);
            }
            assertThat(feature.closed).isFalse();
        }
        assertThat(feature.closed).isTrue();
    }

    @Test
    void theSameEntryChecksItsSectionAfterTheOthers() {
        ConfigFile file = new ConfigFile(
                Path.of("policy.yaml"),
                "{version: 1, closed-tables: {rules: [{name: a, closed: maybe}]}, schemas: {recheck: x}, partitions: {window: x}}");

        assertThatThrownBy(() -> Features.policyReader(features()).read(file))
                .message()
                .containsSubsequence("partitions.window", "schemas.recheck", "closed-tables.rules.closed");
        assertThatThrownBy(() -> Features.POLICY_READER.read(file))
                .hasMessageContaining("unknown key \"closed-tables\"");
    }
}
