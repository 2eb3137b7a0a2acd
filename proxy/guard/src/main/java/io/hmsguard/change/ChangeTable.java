package io.hmsguard.change;

import com.google.common.net.InetAddresses;
import io.hmsguard.config.Caller;
import io.hmsguard.store.LikePattern;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** The stored changes. */
public final class ChangeTable {
    private static final String SEARCHED =
            "table_name || ' ' || second_name || ' ' || user_name || ' ' || address || ' ' || method"
                    + " || ' ' || detail || ' ' || outcome || ' ' || reason";

    /** Changes, newest first. {@code next} is where the following page starts, or empty on the last. */
    public record ChangePage(List<Change> changes, String next) {}

    private ChangeTable() {}

    static void save(Handle handle, List<Change> changes) {
        PreparedBatch batch = handle.prepareBatch("""
                INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (id) DO UPDATE SET last_at = excluded.last_at, detail = excluded.detail, outcome = excluded.outcome,
                    reason = excluded.reason, calls = excluded.calls, partitions = excluded.partitions""");
        for (Change change : changes) {
            batch.add(
                    change.id(),
                    change.first().toEpochMilli(),
                    change.last().toEpochMilli(),
                    change.caller().user(),
                    change.caller().addressText().replaceFirst("%.*", ""),
                    change.caller().authenticated() ? 1 : 0,
                    change.method(),
                    change.table(),
                    change.secondName(),
                    change.detail(),
                    change.outcome().name(),
                    change.reason(),
                    change.calls(),
                    change.partitions());
        }
        batch.execute();
    }

    static void prune(Handle handle, Instant oldest, int maxCount) {
        handle.execute("DELETE FROM changes WHERE last_at < ?", oldest.toEpochMilli());
        // Calls that changed nothing get half the room, or a client that keeps retrying would erase the history.
        handle.execute("""
                DELETE FROM changes WHERE outcome IN ('DENIED', 'FAILED') AND (last_at, id) <=
                    (SELECT last_at, id FROM changes WHERE outcome IN ('DENIED', 'FAILED')
                        ORDER BY last_at DESC, id DESC LIMIT 1 OFFSET ?)""", (maxCount + 1) / 2);
        handle.execute("""
                DELETE FROM changes WHERE (last_at, id) <=
                    (SELECT last_at, id FROM changes ORDER BY last_at DESC, id DESC LIMIT 1 OFFSET ?)""", maxCount);
    }

    static ChangePage list(Handle handle, ChangeQuery query, Instant now, int limit) {
        List<String> conditions = new ArrayList<>(List.of("last_at >= :since"));
        Map<String, Object> values = new HashMap<>(Map.of("limit", limit + 1));
        values.put(
                "since",
                query.span().map(span -> now.minus(span).toEpochMilli()).orElse(0L));
        if (!query.table().isEmpty()) {
            conditions.add(tableCondition(query.table(), values));
        }
        if (!query.user().isEmpty()) {
            conditions.add("user_name = :user");
            values.put("user", query.user());
        }
        query.wantedOutcome().ifPresent(outcome -> {
            conditions.add("outcome = :outcome");
            values.put("outcome", outcome.name());
        });
        for (String word : query.words()) {
            String name = "word" + values.size();
            conditions.add(LikePattern.condition(SEARCHED, ":" + name));
            values.put(name, LikePattern.containing(word));
        }
        if (!query.after().isEmpty()) {
            String[] cursor = query.after().split("-", 2);
            conditions.add("(last_at, id) < (:afterTime, :afterId)");
            values.putAll(Map.of("afterTime", Long.parseLong(cursor[0]), "afterId", cursor[1]));
        }
        List<Change> found = handle.createQuery("SELECT * FROM changes WHERE " + String.join(" AND ", conditions)
                        + " ORDER BY last_at DESC, id DESC LIMIT :limit")
                .bindMap(values)
                .map((row, context) -> read(row))
                .list();
        if (found.size() <= limit) {
            return new ChangePage(found, "");
        }
        Change last = found.get(limit - 1);
        return new ChangePage(found.subList(0, limit), last.last().toEpochMilli() + "-" + last.id());
    }

    /** A table is also changed by the drop of its database. A name without a dot may be a database's or a table's. */
    private static String tableCondition(String name, Map<String, Object> values) {
        if (name.contains(".")) {
            values.putAll(Map.of("table", name, "database", name.substring(0, name.lastIndexOf('.'))));
            return "(table_name = :table OR second_name = :table OR (table_name = :database AND method LIKE 'drop_database%'))";
        }
        values.put("part", LikePattern.containing("." + name + "."));
        return LikePattern.condition("'.' || table_name || '.' || second_name || '.'", ":part");
    }

    private static Change read(ResultSet row) throws SQLException {
        return new Change(
                row.getString("id"),
                Instant.ofEpochMilli(row.getLong("first_at")),
                Instant.ofEpochMilli(row.getLong("last_at")),
                new Caller(
                        row.getString("user_name"),
                        InetAddresses.forString(row.getString("address")),
                        row.getInt("authenticated") == 1,
                        Set.of()),
                row.getString("method"),
                row.getString("table_name"),
                row.getString("second_name"),
                row.getString("detail"),
                Change.ChangeOutcome.valueOf(row.getString("outcome")),
                row.getString("reason"),
                row.getLong("calls"),
                row.getLong("partitions"));
    }
}
