package io.hmsguard.override;

import gg.jte.Content;
import io.hmsguard.config.Caller;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.Templates;
import io.hmsguard.incident.AuditLog;
import io.hmsguard.incident.Cause;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.notify.ChatText;
import io.hmsguard.notify.Notifier;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.store.Store;
import io.javalin.config.RoutesConfig;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The feature that blocks callers, or lets them past the partition limits, for a stated time. */
public final class OverridesFeature implements Feature {
    private static final Logger LOG = LoggerFactory.getLogger(OverridesFeature.class);
    private static final Metric OVERRIDES = Metric.of("overrides", "Overrides in force.");

    private static final Set<Cause> PACEABLE =
            Set.of(Cause.OVER_LIMIT, Cause.OVER_BUDGET, Cause.PROBE_FAILED, Cause.UNCOUNTABLE);

    /** Clients wait this long at the start for the stored blocks, and are then served although the store is silent. */
    private static final Duration FIRST_READ = Duration.ofSeconds(5);

    private final LiveOverrides overrides;
    private final IncidentTracker incidents;
    private final AuditLog auditLog;
    private final Notifier notifier;
    private final Metrics metrics;
    private final InstantSource clock;

    public OverridesFeature(
            Duration retention,
            Store store,
            IncidentTracker incidents,
            AuditLog auditLog,
            Notifier notifier,
            Metrics metrics,
            InstantSource clock) {
        this.overrides = new LiveOverrides(store, retention, clock, this::record);
        this.incidents = incidents;
        this.auditLog = auditLog;
        this.notifier = notifier;
        this.metrics = metrics;
        this.clock = clock;
        metrics.gauge(OVERRIDES, () -> overrides.inForce().size());
    }

    /** Returns whether an {@code allow} is in force for this caller and table. */
    public boolean allows(TableName table, Caller caller) {
        return overrides.inForce().stream()
                .anyMatch(override -> !override.blocks()
                        && override.scope().includes(caller)
                        && override.scope().match().covers(table));
    }

    @Override
    public List<CallFilter> open(Connection connection) {
        return List.of(new BlockFilter(overrides, incidents, metrics, connection));
    }

    @Override
    public void start() {
        CompletableFuture.runAsync(overrides::refresh)
                .completeOnTimeout(null, FIRST_READ.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    @Override
    public void scheduleTasks(BackgroundTasks tasks) {
        tasks.repeat("overrides", Duration.ofMillis(400), overrides::refresh);
        tasks.repeat("override-expiry", Duration.ofMillis(500), overrides::recordExpiries);
    }

    @Override
    public void addRoutes(RoutesConfig routes, PageWriter pages) {
        new OverrideRoutes(overrides, clock, pages).addTo(routes);
    }

    @Override
    public List<NavigationLink> navigation() {
        return List.of(new NavigationLink("Overrides", "/overrides"));
    }

    @Override
    public Optional<Content> banner() {
        return Optional.of(Templates.fill(
                "override/banner",
                Map.of(
                        "inForce",
                        overrides.inForce(),
                        "current",
                        overrides.isCurrent(),
                        "readAt",
                        overrides.readAt())));
    }

    @Override
    public Optional<Content> incidentPanel(Incident incident) {
        IncidentDetails details = incident.details();
        boolean pacingHelps = details.verdict() != Verdict.PACED && PACEABLE.contains(details.cause());
        return Optional.of(
                Templates.fill("override/incident", Map.of("incident", incident, "pacingHelps", pacingHelps)));
    }

    private void record(TimedOverride override) {
        String what = override.blocks() ? "block of " : "exception for ";
        String event = override.ended() == null
                ? "holds until " + override.expires().truncatedTo(ChronoUnit.SECONDS)
                : override.endedBy().isEmpty() ? "has expired" : "was ended";
        String by = override.ended() == null ? override.createdBy() : override.endedBy();
        Function<UnaryOperator<String>, String> text = quote -> "The " + what
                + quote.apply(override.scope().describe()) + " " + event + " (override " + override.id()
                + (by.isEmpty() ? "" : ", by " + quote.apply(by)) + "). Reason: " + quote.apply(override.reason());
        LOG.info("{}", text.apply(UnaryOperator.identity()));
        auditLog.add("override", override.fields(override.ended() == null ? override.created() : override.end()));
        notifier.send(
                Notifier.Topic.OVERRIDES,
                what + override.scope().describe(),
                () -> text.apply(ChatText::code),
                "/overrides");
    }
}
