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

    private TrafficTable() {}

    static void save(Handle handle, Map<RecordBatch.TrafficKey, RecordBatch.Volume> traffic) {
        PreparedBatch batch = handle.prepareBatch("""
                INSERT INTO traffic VALUES (:hour, :table, :user, :address, :unit, :served, :atLeast, :atMost,
                    :uncountable, :calls, :rows)
                ON CONFLICT (hour, table_name, user_name, address, unit, served, at_least, at_most, uncountable)
                DO UPDATE SET calls = traffic.calls + excluded.calls, returned = traffic.returned + excluded.returned""");
        traffic.forEach((key, volume) -> {
            ObservedListing listing = key.listing();
            IncidentColumns.bind(batch, listing.table(), listing.caller(), listing.size())
                    .bind("hour", hourOf(key.minute()))
                    .bind("unit", listing.unit().name())
                    .bind("served", listing.served() ? 1 : 0)
                    .bind("uncountable", listing.uncountable() ? 1 : 0)
                    .bind("calls", volume.calls())
                    .bind("rows", volume.rows())
                    .add();
        });
        batch.execute();
    }

    static void prune(Handle handle, Instant oldest, int maxRows) {
        IncidentColumns.prune(handle, "traffic", "hour", oldest.truncatedTo(ChronoUnit.HOURS), maxRows);
    }

    /** Streams the rows from the start of that time's hour. */
    public static void forEachSince(Handle handle, Instant since, Consumer<HourlyListings> action) {
        handle.select("SELECT * FROM traffic WHERE hour >= ? ORDER BY hour", hourOf(since))
                .map((row, context) -> read(row))
                .forEach(action);
    }

    public static List<Usage> heaviestCallers(Handle handle, String table, Instant since, int limit) {
        return handle.select("""
                        SELECT user_name, address, sum(served * calls) AS served, sum((1 - served) * calls) AS refused,
                            sum(CASE unit WHEN 'PARTITIONS' THEN returned ELSE 0 END) AS partitions,
                            max(CASE unit WHEN 'PARTITIONS' THEN served * at_least ELSE 0 END) AS largest
                        FROM traffic WHERE table_name = ? AND hour >= ?
                        GROUP BY user_name, address ORDER BY partitions DESC, refused DESC LIMIT ?""", table, hourOf(since), limit)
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
