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
import io.hmsguard.partition.PartitionMetrics;
import io.hmsguard.relay.RelayMetrics;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.StoreException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** What the first page shows. */
public record Overview(
        Settings settings, Totals totals, Timeline timeline, List<Ranking> rankings, List<Incident> latest, Load load) {
    private static final int LATEST = 6;
    private static final int METHODS = 5;

    /** The metastore's work at this moment, and how long its most used methods have lately taken. */
    public record Load(long connections, long inFlight, long waiting, List<Method> methods) {}

    /** One method's calls since the start. */
    public record Method(String name, long calls, Snapshot nanos) {}

    static Overview read(Sources sources, DashboardPeriod period) throws StoreException {
        Instant now = sources.clock().instant();
        String span = period.label();
        return sources.store()
                .read(handle -> new Overview(
                        sources.settings(),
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
                        load(sources.metrics())));
    }

    private static Load load(Metrics metrics) {
        List<Method> methods = metrics.timers(RelayMetrics.CALL_SECONDS).entrySet().stream()
                .filter(entry ->
                        entry.getValue().getCount() > 0 && !entry.getKey().equals("other"))
                .map(entry -> new Method(
                        entry.getKey(),
                        entry.getValue().getCount(),
                        entry.getValue().getSnapshot()))
                .sorted(Comparator.comparingLong(Method::calls).reversed().thenComparing(Method::name))
                .limit(METHODS)
                .toList();
        return new Load(
                (long) metrics.gaugeValue(RelayMetrics.CONNECTIONS),
                (long) metrics.gaugeValue(PartitionMetrics.PARTITIONS_IN_FLIGHT),
                (long) metrics.gaugeValue(PartitionMetrics.CALLS_WAITING),
                methods);
    }
}
