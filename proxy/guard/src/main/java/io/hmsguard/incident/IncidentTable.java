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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** The stored incidents. */
public final class IncidentTable {
    private static final Pattern ID = Pattern.compile("(?:^|incident )([0-9a-f]{10})(?:$|])");

    private static final String SEARCHED =
            "id || ' ' || table_name || ' ' || user_name || ' ' || address || ' ' || rule || ' ' || selection";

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

    /** Ignores the other criteria if the text holds an incident's id, since the user wants exactly that incident. */
    public static List<Incident> list(Handle handle, IncidentQuery query, int limit) {
        String text = query.text().strip().toLowerCase(Locale.ROOT);
        Matcher id = ID.matcher(text);
        Optional<Incident> byId = id.find() && query.after() == null ? find(handle, id.group(1)) : Optional.empty();
        if (byId.isPresent()) {
            return List.of(byId.get());
        }
        StringBuilder sql = new StringBuilder("SELECT * FROM incidents WHERE first_seen >= :since");
        Map<String, Object> values = new HashMap<>(Map.of("since", query.since().toEpochMilli(), "limit", limit));
        Map<String, String> exact = Map.of(
                "table_name", query.table().toLowerCase(Locale.ROOT),
                "user_name", query.user(),
                "rule", query.rule(),
                "verdict", query.verdict() == null ? "" : query.verdict().name());
        exact.forEach((column, value) -> {
            if (!value.isEmpty()) {
                sql.append(" AND ").append(column).append(" = :").append(column);
                values.put(column, value);
            }
        });
        if (!text.isEmpty()) {
            sql.append(" AND ").append(LikePattern.condition(SEARCHED, ":text"));
            values.put("text", LikePattern.containing(query.text().strip()));
        }
        if (query.after() != null) {
            sql.append(" AND (first_seen, id) < (:afterTime, :afterId)");
            values.put("afterTime", query.after().firstSeenMillis());
            values.put("afterId", query.after().id());
        }
        return handle.createQuery(sql + " ORDER BY first_seen DESC, id DESC LIMIT :limit")
                .bindMap(values)
                .map((row, context) -> read(row))
                .list();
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
