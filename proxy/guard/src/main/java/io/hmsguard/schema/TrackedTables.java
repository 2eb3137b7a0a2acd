package io.hmsguard.schema;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.schema.SchemaTableRows.SchemaTableRow;
import io.hmsguard.warehouse.Location;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which table uses which URL, and adds to the history when a table or its file changes. A reply that was
 * read before a change, but arrives after it, is ignored.
 */
final class TrackedTables {
    private static final int MAX_TABLES = 50_000;

    /** Any reply that is under way is newer than a stored row. */
    private static final Duration LONG_AGO = Duration.ofDays(1);

    /** This stands for the fingerprint of a table that is known only from the store. */
    private static final String UNCONFIRMED = "unconfirmed";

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

        SchemaTableRow asRow(TableName table) {
            return new SchemaTableRow(table, created, url == null ? "" : url.text(), false);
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
    /** These changes have yet to be stored. */
    private final Map<TableName, SchemaTableRow> unsaved = Caffeine.newBuilder()
            .maximumSize(MAX_TABLES)
            .executor(Runnable::run)
            .<TableName, SchemaTableRow>build()
            .asMap();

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
                return noted(name, before, UrlUse.none(asOf));
            }
            boolean same = before != null && Objects.equals(url, before.url) && before.created == table.createTime();
            UrlUse use = same && before != null && !before.recorded.equals(UNCONFIRMED)
                    ? before
                    : new UrlUse(asOf, table.createTime(), entry.location(), url, user, "");
            return noted(name, before, record(name, use, entry.state()));
        });
        if (entry != null) {
            // A first read that ended just now did not find the table among the uses yet.
            recordIfUsed(name, entry.location(), entry::state);
        }
    }

    private UrlUse noted(TableName table, @Nullable UrlUse before, UrlUse after) {
        if (before == null || !before.asRow(table).equals(after.asRow(table))) {
            unsaved.put(table, after.asRow(table));
        }
        return after;
    }

    /** Takes the stored rows, which were read no earlier than that time, except where this guard knows better. */
    void restore(List<SchemaTableRow> rows, long asOf) {
        Map<TableName, SchemaTableRow> stored = Maps.uniqueIndex(rows, SchemaTableRow::table);
        for (TableName table : Sets.union(stored.keySet(), Set.copyOf(uses.keySet()))) {
            SchemaTableRow row = stored.getOrDefault(table, UrlUse.none(asOf).asRow(table));
            uses.compute(
                    table,
                    (key, before) -> unsaved.containsKey(table)
                                    || (before == null
                                            ? row.url().isEmpty()
                                            : before.asRow(table).equals(row))
                            ? before
                            : restored(row, before == null ? asOf - LONG_AGO.toNanos() : before.asOf));
        }
    }

    /** The file's content joins the history only when the metastore has confirmed that the table still uses it. */
    private UrlUse restored(SchemaTableRow row, long asOf) {
        SchemaSource.Url url = new SchemaSource.Url(row.url());
        return cache.find(url)
                .map(entry -> new UrlUse(asOf, row.created(), entry.location(), url, "", UNCONFIRMED))
                .orElse(UrlUse.none(asOf));
    }

    /** Returns the restored tables whose file holds another schema than their newest version. */
    Set<TableName> changedWhileUnconfirmed() {
        return Set.copyOf(Maps.filterEntries(
                        uses,
                        entry -> entry.getValue().recorded.equals(UNCONFIRMED)
                                && fileOf(entry.getKey())
                                        .flatMap(cache::peek)
                                        .map(file -> file.state().schema())
                                        .filter(schema -> !history.endsWith(entry.getKey(), schema))
                                        .isPresent())
                .keySet());
    }

    List<SchemaTableRow> takeUnsaved() {
        List<SchemaTableRow> taken = List.copyOf(unsaved.values());
        taken.forEach(row -> unsaved.remove(row.table(), row));
        return taken;
    }

    void keepUnsaved(List<SchemaTableRow> rows) {
        rows.forEach(row -> unsaved.putIfAbsent(row.table(), row));
    }

    /** Stores the table as one that exists. */
    void saveAgain(TableName table) {
        unsaved.put(table, uses.getOrDefault(table, UrlUse.none(0)).asRow(table));
    }

    /** Notes that the metastore had no such table at that time, though no drop passed through this guard. */
    void foundDropped(TableName table, long asOf) {
        uses.compute(table, (key, before) -> {
            if (before != null && asOf - before.asOf < 0) {
                return before;
            }
            withStoredLiteral.remove(table);
            unsaved.put(table, new SchemaTableRow(table, 0, "", true));
            return UrlUse.none(asOf);
        });
    }

    /** Returns the tables whose file is invalid or unreachable now. */
    Set<TableName> withFailingFile() {
        return uses.keySet().stream()
                .filter(table -> fileOf(table)
                        .flatMap(cache::peek)
                        .filter(file -> !file.state().problem().isEmpty())
                        .isPresent())
                .collect(Collectors.toSet());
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
        saveAgain(table);
        withStoredLiteral.remove(table);
        history.clear(table);
    }

    void renamed(TableName from, TableName to, long now) {
        uses.computeIfPresent(from, (key, before) -> UrlUse.none(now));
        saveAgain(from);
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
                recordIfUsed(table, file, () -> state);
            }
        });
    }

    private void recordIfUsed(TableName table, Location file, Supplier<CachedSchema.FileState> state) {
        uses.computeIfPresent(
                table,
                (key, use) -> file.equals(use.file) && !use.recorded.equals(UNCONFIRMED)
                        ? record(table, use, state.get())
                        : use);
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
