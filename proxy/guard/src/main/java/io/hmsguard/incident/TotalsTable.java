package io.hmsguard.incident;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.TableName;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** Running totals for the dashboard: by step of time, and by table, user and rule within each step. */
public final class TotalsTable {
    public enum Dimension {
        ALL,
        TABLE,
        USER,
        RULE
    }

    public record Tally(long calls, long incidents, long partitions) {
        public static final Tally ZERO = new Tally(0, 0, 0);

        Tally plus(Tally more) {
            return new Tally(calls + more.calls, incidents + more.incidents, partitions + more.partitions);
        }
    }

    /** Totals for each verdict. A call that caused an incident but was served counts under both verdicts. */
    public record Totals(Map<Verdict, Tally> byVerdict) {
        public static Totals empty() {
            return new Totals(new EnumMap<>(Verdict.class));
        }

        public Tally of(Verdict verdict) {
            return byVerdict.getOrDefault(verdict, Tally.ZERO);
        }

        /** Returns the number of queries that got an error from the guard. */
        public long refused() {
            return of(Verdict.REFUSED).incidents + of(Verdict.BUSY).incidents;
        }

        public long incidents() {
            return byVerdict.values().stream().mapToLong(Tally::incidents).sum();
        }
    }

    private record TotalKey(DashboardPeriod period, Dimension dimension, Instant step, String name, Verdict verdict) {}

    private TotalsTable() {}

    static void save(Handle handle, RecordBatch batch) {
        Map<TotalKey, Tally> cells = new HashMap<>();
        batch.incidents().values().forEach(change -> {
            IncidentDetails details = change.incident().details();
            Tally tally = new Tally(change.newCalls(), change.isNew() ? 1 : 0, 0);
            Instant time = change.incident().lastSeen();
            add(cells, time, details.table(), details.caller(), List.of(details.rule()), details.verdict(), tally);
        });
        batch.traffic().forEach((key, volume) -> {
            ObservedListing listing = key.listing();
            if (listing.served()) {
                Tally tally =
                        new Tally(volume.calls(), 0, listing.unit() == ListingUnit.PARTITIONS ? volume.rows() : 0);
                add(cells, key.minute(), listing.table(), listing.caller(), key.rules(), Verdict.SERVED, tally);
            }
        });
        PreparedBatch upsert = handle.prepareBatch("""
                INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (period, dimension, step, name, verdict) DO UPDATE SET calls = tallies.calls + excluded.calls,
                    incidents = tallies.incidents + excluded.incidents, partitions = tallies.partitions + excluded.partitions""");
        cells.forEach((cell, tally) -> upsert.add(
                cell.period.label(),
                cell.dimension.name(),
                cell.step.toEpochMilli(),
                cell.name,
                cell.verdict.name(),
                tally.calls,
                tally.incidents,
                tally.partitions));
        upsert.execute();
    }

    private static void add(
            Map<TotalKey, Tally> cells,
            Instant time,
            TableName table,
            Caller caller,
            List<String> rules,
            Verdict verdict,
            Tally tally) {
        Map<Dimension, List<String>> names = Map.of(
                Dimension.ALL,
                List.of(""),
                Dimension.TABLE,
                table.equals(TableName.NONE) ? List.of() : List.of(IncidentColumns.nameOf(table)),
                Dimension.USER,
                List.of(caller.user()),
                Dimension.RULE,
                rules);
        for (DashboardPeriod period : DashboardPeriod.values()) {
            names.forEach((dimension, values) -> values.forEach(name -> cells.merge(
                    new TotalKey(period, dimension, period.stepOf(time), name, verdict), tally, Tally::plus)));
        }
    }

    static void prune(Handle handle, Instant now, Instant oldest, int maxRows) {
        for (DashboardPeriod period : DashboardPeriod.values()) {
            long first = Math.max(
                    period.start(now).toEpochMilli(), period.stepOf(oldest).toEpochMilli());
            for (Dimension dimension : Dimension.values()) {
                String rows = "FROM tallies WHERE period = :period AND dimension = :dimension";
                handle.createUpdate("DELETE " + rows + " AND (step < :first OR step < (SELECT step " + rows
                                + " ORDER BY step DESC LIMIT 1 OFFSET :most))")
                        .bind("period", period.label())
                        .bind("dimension", dimension.name())
                        .bind("first", first)
                        .bind("most", Math.max(1000, maxRows / Dimension.values().length))
                        .execute();
            }
        }
    }

    /** Returns totals for each table, user or rule. The dimension {@code ALL} has one entry, with an empty name. */
    public static Map<String, Totals> byName(Handle handle, DashboardPeriod period, Dimension dimension, Instant now) {
        return totals(handle, "name", "", period, dimension, now, Map.of());
    }

    /** Returns one name's totals for every step of the period, oldest first, including the empty steps. */
    public static Map<Instant, Totals> overTime(
            Handle handle, DashboardPeriod period, Dimension dimension, String name, Instant now) {
        Map<String, Totals> stored =
                totals(handle, "step", " AND name = :name", period, dimension, now, Map.of("name", name));
        Map<Instant, Totals> steps = new LinkedHashMap<>();
        for (Instant step = period.start(now); !step.isAfter(now); step = step.plus(period.step())) {
            steps.put(step, stored.getOrDefault(Long.toString(step.toEpochMilli()), Totals.empty()));
        }
        return steps;
    }

    private static Map<String, Totals> totals(
            Handle handle,
            String group,
            String condition,
            DashboardPeriod period,
            Dimension dimension,
            Instant now,
            Map<String, String> values) {
        String sql =
                "SELECT %1$s, verdict, sum(calls), sum(incidents), sum(partitions) FROM tallies WHERE period = :period AND dimension = :dimension AND step >= :start%2$s GROUP BY %1$s, verdict";
        return handle.createQuery(sql.formatted(group, condition))
                .bind("period", period.label())
                .bind("dimension", dimension.name())
                .bind("start", period.start(now).toEpochMilli())
                .bindMap(values)
                .reduceResultSet(new HashMap<String, Totals>(), (totals, row, context) -> {
                    totals.computeIfAbsent(row.getString(1), key -> Totals.empty())
                            .byVerdict()
                            .put(
                                    Verdict.valueOf(row.getString(2)),
                                    new Tally(row.getLong(3), row.getLong(4), row.getLong(5)));
                    return totals;
                });
    }
}
