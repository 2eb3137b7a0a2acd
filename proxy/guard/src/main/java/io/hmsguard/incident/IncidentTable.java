package io.hmsguard.incident;

import com.google.common.base.Splitter;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.store.LikePattern;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** The stored incidents. */
public final class IncidentTable {

    private static final String SEARCHED =
            "id || ' ' || table_name || ' ' || user_name || ' ' || address || ' ' || rule || ' ' || selection || ' ' || method || ' ' || verdict";

    private IncidentTable() {}

    static void save(Handle handle, Collection<RecordBatch.IncidentChange> changes) {
        PreparedBatch batch = handle.prepareBatch("""
                INSERT INTO incidents VALUES (:id, :first, :last, :calls, :table, :user, :address, :rule, :verdict,
                    :cause, :method, :unit, :selection, :atLeast, :atMost, :limit, :keys, :reason, :authenticated)
                ON CONFLICT (id) DO UPDATE SET last_seen = excluded.last_seen, calls = excluded.calls,
                    at_least = excluded.at_least, at_most = excluded.at_most""");
        for (RecordBatch.IncidentChange change : changes) {
            Incident incident = change.incident();
            IncidentDetails details = incident.details();
            IncidentColumns.bind(batch, details.table(), details.caller(), details.size())
                    .bind("id", incident.id())
                    .bind("first", incident.firstSeen().toEpochMilli())
                    .bind("last", incident.lastSeen().toEpochMilli())
                    .bind("calls", incident.calls())
                    .bind("rule", details.rule())
                    .bind("verdict", details.verdict().name())
                    .bind("cause", details.cause().name())
                    .bind("method", details.method())
                    .bind("unit", details.unit().name())
                    .bind("selection", details.selection())
                    .bind("limit", details.limit())
                    .bind("keys", String.join("/", details.keys()))
                    .bind("reason", details.reason())
                    .bind("authenticated", details.caller().authenticated() ? 1 : 0)
                    .add();
        }
        batch.execute();
    }

    static void prune(Handle handle, Instant oldest, int maxCount) {
        IncidentColumns.prune(handle, "incidents", "first_seen", oldest, maxCount);
    }

    public static Optional<Incident> find(Handle handle, String id) {
        return handle.select("SELECT * FROM incidents WHERE id = ?", id)
                .map((row, context) -> read(row))
                .findOne();
    }

    /** How many incidents match, and when the oldest of them began. */
    public record Matches(long count, Instant oldest) {}

    /** An SQL condition, and the values to bind to it. */
    private record Criteria(String sql, Map<String, Object> values) {}

    public static List<Incident> list(Handle handle, IncidentQuery query, int limit) {
        Criteria criteria = criteria(handle, query);
        IncidentQuery.Cursor after = query.after();
        return handle.createQuery(
                        "SELECT * FROM incidents WHERE " + criteria.sql
                                + " AND (first_seen, id) < (:afterTime, :afterId) ORDER BY first_seen DESC, id DESC LIMIT :limit")
                .bindMap(criteria.values)
                .bind("afterTime", after == null ? Long.MAX_VALUE : after.firstSeenMillis())
                .bind("afterId", after == null ? "" : after.id())
                .bind("limit", limit)
                .map((row, context) -> read(row))
                .list();
    }

    /** Counts the matches on all pages. */
    public static Matches count(Handle handle, IncidentQuery query) {
        Criteria criteria = criteria(handle, query);
        return handle.createQuery("SELECT count(*), min(first_seen) FROM incidents WHERE " + criteria.sql)
                .bindMap(criteria.values)
                .map((row, context) -> new Matches(row.getLong(1), Instant.ofEpochMilli(row.getLong(2))))
                .one();
    }

    static boolean anyHas(Handle handle, String words) {
        Criteria criteria = havingAll(words);
        return handle.createQuery("SELECT 1 FROM incidents WHERE " + criteria.sql + " LIMIT 1")
                .bindMap(criteria.values)
                .mapTo(int.class)
                .findOne()
                .isPresent();
    }

    static Set<String> tables(Handle handle) {
        return handle.select("SELECT DISTINCT table_name FROM incidents")
                .mapTo(String.class)
                .set();
    }

    /** Ignores the other criteria if the text holds an incident's id, since the user wants exactly that incident. */
    private static Criteria criteria(Handle handle, IncidentQuery query) {
        String search = PastedText.toSearch(handle, query.text());
        if (find(handle, search).isPresent()) {
            return new Criteria("id = :id", Map.of("id", search));
        }
        Criteria words = havingAll(search);
        StringBuilder sql = new StringBuilder(words.sql + " AND first_seen >= :since");
        Map<String, Object> values = new HashMap<>(words.values);
        values.put("since", query.since().toEpochMilli());
        String table = query.table().strip().toLowerCase(Locale.ROOT);
        if (!table.isEmpty()) {
            sql.append(" AND ")
                    .append(
                            table.contains(".")
                                    ? "table_name = :table"
                                    : LikePattern.condition("table_name || ' '", ":table"));
            values.put("table", table.contains(".") ? table : LikePattern.containing("." + table + " "));
        }
        Map.of(
                        "user_name",
                        query.user(),
                        "rule",
                        query.rule(),
                        "verdict",
                        query.verdict() == null ? "" : query.verdict().name())
                .forEach((column, value) -> {
                    if (!value.isBlank()) {
                        // A name is mostly pasted with a space by mistake, but a client can claim one that has it.
                        sql.append(" AND %1$s IN (:%1$s, :%1$s_stripped)".formatted(column));
                        values.putAll(Map.of(column, value, column + "_stripped", value.strip()));
                    }
                });
        return new Criteria(sql.toString(), values);
    }

    private static Criteria havingAll(String words) {
        StringBuilder sql = new StringBuilder("1 = 1");
        Map<String, Object> values = new HashMap<>();
        for (String word : PastedText.wordsOf(words)) {
            String name = "word" + values.size();
            sql.append(" AND ").append(LikePattern.condition(SEARCHED, ":" + name));
            values.put(name, LikePattern.containing(word));
        }
        return new Criteria(sql.toString(), values);
    }

    private static Incident read(ResultSet row) throws SQLException {
        Caller caller = IncidentColumns.caller(row);
        IncidentDetails details = new IncidentDetails(
                row.getBoolean("authenticated") ? Caller.authenticated(caller.user(), caller.address()) : caller,
                IncidentColumns.table(row),
                row.getString("rule"),
                Verdict.valueOf(row.getString("verdict")),
                Cause.valueOf(row.getString("cause")),
                row.getString("method"),
                ListingUnit.valueOf(row.getString("unit")),
                row.getString("selection"),
                IncidentColumns.size(row),
                row.getLong("size_limit"),
                Splitter.on('/').omitEmptyStrings().splitToList(row.getString("partition_keys")),
                row.getString("reason"));
        return new Incident(
                row.getString("id"),
                Instant.ofEpochMilli(row.getLong("first_seen")),
                Instant.ofEpochMilli(row.getLong("last_seen")),
                row.getLong("calls"),
                details);
    }
}
