package io.hmsguard.admin;

import com.codahale.metrics.Snapshot;
import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentQuery;
import io.hmsguard.incident.IncidentTable;
import io.hmsguard.incident.TotalsTable;
import io.hmsguard.incident.TotalsTable.Dimension;
import io.hmsguard.incident.TotalsTable.Totals;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.RelayMetrics;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** What the first page shows. */
public record Overview(
        Totals totals,
        Timeline timeline,
        List<Ranking> rankings,
        List<Incident> latest,
        IncidentTable.Matches stored,
        MetastoreLoad load) {
    private static final int LATEST = 6;
    private static final int METHODS = 5;

    /** The open connections, and how long the metastore's most used methods have lately taken. */
    public record MetastoreLoad(long connections, List<MethodLatency> methods) {}

    /** One method's calls since the start. */
    public record MethodLatency(String name, long calls, Snapshot nanos) {}

    static Overview read(StateStore store, Metrics metrics, DashboardPeriod period, Instant now) throws StoreException {
        String span = period.label();
        return store.read(handle -> new Overview(
                TotalsTable.byName(handle, period, Dimension.ALL, now).getOrDefault("", Totals.empty()),
                new Timeline(period, TotalsTable.overTime(handle, period, Dimension.ALL, "", now)),
                List.of(
                        Ranking.of(
                                "Tables",
                                TotalsTable.byName(handle, period, Dimension.TABLE, now),
                                table -> PageLinks.to("/table", "name", table, "period", span)),
                        Ranking.of(
                                "Users",
                                TotalsTable.byName(handle, period, Dimension.USER, now),
                                user -> PageLinks.to("/incidents", "user", user, "period", span)),
                        Ranking.of(
                                "Rules",
                                TotalsTable.byName(handle, period, Dimension.RULE, now),
                                rule -> PageLinks.to("/incidents", "rule", rule, "period", span))),
                IncidentTable.list(handle, IncidentQuery.ofTable("", period.start(now)), LATEST),
                IncidentTable.count(handle, IncidentQuery.ofTable("", period.start(now))),
                load(metrics)));
    }

    /** Returns whether the totals count incidents that have since been deleted. */
    public boolean isPruned() {
        return stored.count() < totals.incidents();
    }

    private static MetastoreLoad load(Metrics metrics) {
        List<MethodLatency> methods = metrics.timers(RelayMetrics.CALL_SECONDS).entrySet().stream()
                .filter(entry ->
                        entry.getValue().getCount() > 0 && !entry.getKey().equals("other"))
                .map(entry -> new MethodLatency(
                        entry.getKey(),
                        entry.getValue().getCount(),
                        entry.getValue().getSnapshot()))
                .sorted(Comparator.comparingLong(MethodLatency::calls)
                        .reversed()
                        .thenComparing(MethodLatency::name))
                .limit(METHODS)
                .toList();
        return new MetastoreLoad((long) metrics.gaugeValue(RelayMetrics.CONNECTIONS), methods);
    }
}
