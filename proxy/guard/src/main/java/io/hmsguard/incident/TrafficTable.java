package io.hmsguard.incident;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.ListingUnit;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** All listings, served or refused, added up by hour, caller, table and exact size. */
public final class TrafficTable {
    /** How often a kind of listing was seen in one hour. */
    public record HourlyListings(Instant hour, ObservedListing listing, long calls) {}

    /** One caller's use of a table. The largest is the largest listing or scan that was served. */
    public record Usage(Caller caller, long served, long partitions, long largest, long refused) {}

    /** This table holds the last hour again, by the minute. */
    private static final String RECENT = "recent_traffic";

    private TrafficTable() {}

    static void save(Handle handle, Map<RecordBatch.TrafficKey, RecordBatch.Volume> traffic) {
        save(handle, "traffic", ChronoUnit.HOURS, traffic);
        save(handle, RECENT, ChronoUnit.MINUTES, traffic);
    }

    private static void save(
            Handle handle, String table, ChronoUnit step, Map<RecordBatch.TrafficKey, RecordBatch.Volume> traffic) {
        PreparedBatch batch = handle.prepareBatch("""
                INSERT INTO %1$s VALUES (:hour, :table, :user, :address, :unit, :served, :atLeast, :atMost,
                    :uncountable, :calls, :rows)
                ON CONFLICT (hour, table_name, user_name, address, unit, served, at_least, at_most, uncountable)
                DO UPDATE SET calls = %1$s.calls + excluded.calls, returned = %1$s.returned + excluded.returned""".formatted(table));
        traffic.forEach((key, volume) -> {
            ObservedListing listing = key.listing();
            IncidentColumns.bind(batch, listing.table(), listing.caller(), listing.size())
                    .bind("hour", key.minute().truncatedTo(step).toEpochMilli())
                    .bind("unit", listing.unit().name())
                    .bind("served", listing.served() ? 1 : 0)
                    .bind("uncountable", listing.uncountable() ? 1 : 0)
                    .bind("calls", volume.calls())
                    .bind("rows", volume.rows())
                    .add();
        });
        batch.execute();
    }

    static void prune(Handle handle, Instant now, Instant oldest, int maxRows) {
        IncidentColumns.prune(handle, RECENT, "hour", DashboardPeriod.HOUR.start(now), maxRows);
        IncidentColumns.prune(handle, "traffic", "hour", oldest.truncatedTo(ChronoUnit.HOURS), maxRows);
    }

    /** Streams the rows from the start of that time's hour. */
    public static void forEachSince(Handle handle, Instant since, Consumer<HourlyListings> action) {
        handle.select("SELECT * FROM traffic WHERE hour >= ? ORDER BY hour", hourOf(since))
                .map((row, context) -> read(row))
                .forEach(action);
    }

    /** Returns the time from which {@link #heaviestCallers} counts. */
    public static Instant countedSince(DashboardPeriod period, Instant now) {
        return period.start(now).truncatedTo(period == DashboardPeriod.HOUR ? ChronoUnit.MINUTES : ChronoUnit.HOURS);
    }

    /** A call that was refused as busy is not traffic, since no limit would change it, so its incident is counted. */
    public static List<Usage> heaviestCallers(
            Handle handle, String table, DashboardPeriod period, Instant now, int limit) {
        return handle.createQuery("""
                        SELECT user_name, address, sum(served) AS served, sum(refused) AS refused,
                            sum(partitions) AS partitions, max(largest) AS largest
                        FROM (
                            SELECT user_name, address, served * calls AS served, (1 - served) * calls AS refused,
                                CASE unit WHEN 'PARTITIONS' THEN returned ELSE 0 END AS partitions,
                                CASE unit WHEN 'PARTITIONS' THEN served * at_least ELSE 0 END AS largest
                            FROM %s WHERE table_name = :table AND hour >= :since
                            UNION ALL SELECT user_name, address, 0, calls, 0, 0
                            FROM incidents WHERE table_name = :table AND first_seen >= :since AND verdict = 'BUSY'
                        ) AS uses
                        GROUP BY user_name, address ORDER BY partitions DESC, refused DESC LIMIT :limit""".formatted(period == DashboardPeriod.HOUR ? RECENT : "traffic"))
                .bind("table", table)
                .bind("since", countedSince(period, now).toEpochMilli())
                .bind("limit", limit)
                .map((row, context) -> new Usage(
                        IncidentColumns.caller(row),
                        row.getLong("served"),
                        row.getLong("partitions"),
                        row.getLong("largest"),
                        row.getLong("refused")))
                .list();
    }

    private static long hourOf(Instant time) {
        return time.truncatedTo(ChronoUnit.HOURS).toEpochMilli();
    }

    private static HourlyListings read(ResultSet row) throws SQLException {
        ObservedListing listing = new ObservedListing(
                IncidentColumns.caller(row),
                IncidentColumns.table(row),
                ListingUnit.valueOf(row.getString("unit")),
                row.getInt("served") == 1,
                IncidentColumns.size(row),
                row.getInt("uncountable") == 1);
        return new HourlyListings(Instant.ofEpochMilli(row.getLong("hour")), listing, row.getLong("calls"));
    }
}
