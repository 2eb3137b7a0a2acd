package io.hmsguard.schema;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.warehouse.Location;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which table uses which URL, and adds to the history when a table or its file changes. A reply that was
 * read before a change, but arrives after it, is ignored.
 */
final class TrackedTables {
    private static final int MAX_TABLES = 50_000;

    /**
     * The URL that a table used at one time.
     *
     * @param file null if it has no URL below the roots
     * @param user who stored it so, until that has been recorded
     * @param recorded the fingerprint of the schema last given to the history
     */
    private record UrlUse(
            long asOf,
            long created,
            @Nullable Location file,
            SchemaSource.@Nullable Url url,
            String user,
            String recorded) {
        static UrlUse none(long asOf) {
            return new UrlUse(asOf, 0, null, null, "", "");
        }
    }

    private final Map<TableName, UrlUse> uses = Caffeine.newBuilder()
            .maximumSize(MAX_TABLES)
            .executor(Runnable::run)
            .<TableName, UrlUse>build()
            .asMap();
    private final Set<TableName> withStoredLiteral = Collections.newSetFromMap(Caffeine.newBuilder()
            .maximumSize(MAX_TABLES)
            .executor(Runnable::run)
            .<TableName, Boolean>build()
            .asMap());
    private final SchemaCache cache;
    private final SchemaHistory history;
    private final ThrottledLog log;

    TrackedTables(SchemaCache cache, SchemaHistory history, Ticker ticker) {
        this.log = new ThrottledLog(TrackedTables.class, ticker);
        this.cache = cache;
        this.history = history;
        cache.onChange(this::fileChanged);
    }

    /** Records the table as it was no earlier than that ticker time. The user is empty unless that user just stored it. */
    void track(HiveTable table, long asOf, String user) {
        TableName name = table.name().orElse(null);
        SchemaSource.Url url = SchemaSource.urlOf(table).orElse(null);
        CachedSchema entry = url == null ? null : cache.find(url).orElse(null);
        table.name().ifPresent(known -> noteStoredLiteral(known, table));
        if (name == null || (entry == null && !uses.containsKey(name))) {
            return;
        }
        uses.compute(name, (key, before) -> {
            if (before != null && asOf - before.asOf < 0) {
                return before;
            } else if (entry == null) {
                return UrlUse.none(asOf);
            }
            boolean same = before != null && Objects.equals(url, before.url) && before.created == table.createTime();
            UrlUse use = same && before != null
                    ? before
                    : new UrlUse(asOf, table.createTime(), entry.location(), url, user, "");
            return record(name, use, entry.state());
        });
    }

    /** Records a table that this user has just created or altered through the guard. */
    void stored(TableName name, HiveTable table, long now, String user) {
        track(table, now, user);
        if (SchemaSource.of(table).orElse(null) instanceof SchemaSource.SchemaLiteral literal) {
            try {
                history.observe(
                        new SchemaHistory.Observation(name, 0, literal, AvroSchema.parse(literal.text()), user));
            } catch (InvalidSchemaException e) {
                log.warn("The schema literal of " + name + " " + e.problem());
            }
        }
    }

    private void noteStoredLiteral(TableName name, HiveTable table) {
        if (!InlinedSchemaRemover.holdsInlined(table)) {
            withStoredLiteral.remove(name);
        } else if (withStoredLiteral.add(name)) {
            log.warn("An inlined schema is stored in " + name + ", by a client that reads through the guard and writes"
                    + " directly. The guard serves the URL's schema, but direct readers get the stored one. Any ALTER"
                    + " TABLE through the guard takes it out");
        }
    }

    Set<TableName> withStoredLiteral() {
        return Set.copyOf(withStoredLiteral);
    }

    /** Forgets a table that was dropped, or whose name a new table has taken. */
    void forget(TableName table, long now) {
        uses.computeIfPresent(table, (key, before) -> UrlUse.none(now));
        withStoredLiteral.remove(table);
        history.clear(table);
    }

    void renamed(TableName from, TableName to, long now) {
        uses.computeIfPresent(from, (key, before) -> UrlUse.none(now));
        withStoredLiteral.remove(from);
        history.rename(from, to);
    }

    Optional<Location> fileOf(TableName table) {
        return Optional.ofNullable(uses.get(table)).map(UrlUse::file);
    }

    Stream<Location> files() {
        return uses.values().stream()
                .flatMap(use -> Stream.ofNullable(use.file))
                .distinct();
    }

    private void fileChanged(Location file, CachedSchema.FileState state) {
        uses.forEach((table, use) -> {
            if (file.equals(use.file)) {
                uses.computeIfPresent(
                        table, (key, latest) -> file.equals(latest.file) ? record(table, latest, state) : latest);
            }
        });
    }

    private UrlUse record(TableName table, UrlUse use, CachedSchema.FileState file) {
        AvroSchema schema = file.schema();
        boolean queued = schema != null
                && use.url != null
                && !schema.fingerprint().equals(use.recorded)
                && history.observe(
                        new SchemaHistory.Observation(table, use.created, use.url, schema, use.user),
                        file.confirmedAt());
        return queued && schema != null
                ? new UrlUse(use.asOf, use.created, use.file, use.url, "", schema.fingerprint())
                : use;
    }
}
