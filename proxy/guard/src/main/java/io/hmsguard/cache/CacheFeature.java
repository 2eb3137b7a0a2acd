package io.hmsguard.cache;

import com.google.common.base.Ticker;
import gg.jte.Content;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.Templates;
import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.TotalsTable;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.policy.Policy;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.scheduler.UpstreamScheduler;
import io.hmsguard.wire.MemoryBudget;
import io.hmsguard.wire.SpoolSpace;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The feature that answers repeated reads from memory, and sends identical reads that wait together once. */
public final class CacheFeature implements Feature {
    private final Supplier<CachePolicy> policy;
    private final ChangeStamps stamps = new ChangeStamps();
    private final ReplyStore store;
    private final LogFollower log;
    private final CacheCounters counters;
    private final SharedReads sharedReads;
    private final Ticker ticker;

    public CacheFeature(
            Supplier<CachePolicy> policy,
            UpstreamConnector connector,
            UpstreamScheduler scheduler,
            SpoolSpace spools,
            Metrics metrics,
            Ticker ticker) {
        this.policy = policy;
        this.store = new ReplyStore(stamps, MemoryBudget.HEAP, ticker);
        this.log = new LogFollower(connector, stamps, metrics, ticker);
        this.counters = new CacheCounters(metrics);
        this.sharedReads = new SharedReads(scheduler, spools, metrics);
        this.ticker = ticker;
        metrics.gauge(CacheMetrics.BYTES, store::bytes);
        metrics.gauge(CacheMetrics.FAILING, () -> problem().isPresent() ? 1 : 0);
    }

    private Optional<String> problem() {
        return policy.get().isUsed() ? log.problem() : Optional.empty();
    }

    @Override
    public List<CallFilter> open(Connection connection) {
        return List.of(
                new CacheFilter(connection, policy, store, stamps, log, counters, ticker),
                sharedReads.filterFor(connection));
    }

    @Override
    public void scheduleTasks(BackgroundTasks tasks) {
        tasks.repeat("cache-check", Duration.ofSeconds(1), () -> {
            if (policy.get().isUsed()) {
                log.verify();
            } else {
                log.pause();
            }
        });
        tasks.repeat("cache-size", Duration.ofSeconds(1), store::fitBudget);
        tasks.repeat("cache-sweep", Duration.ofSeconds(10), () -> store.dropStale(longestMaxAge()));
    }

    private Duration longestMaxAge() {
        return policy.get().rules().stream()
                .map(rule -> rule.values().maxAge())
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    @Override
    public Optional<Content> banner() {
        return problem().map(problem -> Templates.fill("cache/banner", Map.of("problem", problem)));
    }

    @Override
    public Optional<Content> overviewPanel() {
        return policy.get().isUsed()
                ? Optional.of(Templates.fill(
                        "cache/figures",
                        Map.of("counters", counters, "isOff", problem().isPresent())))
                : Optional.empty();
    }

    @Override
    public Optional<Content> policyPanel(
            Policy loaded, DashboardPeriod period, Map<String, TotalsTable.Totals> totalsByRule) {
        CachePolicy section = loaded.section(CachePolicy.class);
        return section.rules().isEmpty()
                ? Optional.empty()
                : Optional.of(Templates.fill("cache/rules", Map.of("policy", section, "bytes", store.bytes())));
    }

    @Override
    public void close() {
        log.close();
    }
}
