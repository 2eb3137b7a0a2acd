package io.hmsguard.schema;

import com.google.common.collect.Sets;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import io.hmsguard.warehouse.Location;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the page of schemas shows: tables by their newest version, and the cache by its files. Files with problems come first. */
public record SchemasView(
        String text,
        List<UnreadSchema> neverRead,
        List<LatestVersion> tables,
        List<CachedSchema> files,
        List<TableName> withStoredLiteral,
        long hits,
        long cached,
        long failing,
        long incompatible) {
    static final int ROWS = 100;

    /** A table's newest version. The file is null if the table has none in the cache. */
    public record LatestVersion(
            SchemaVersion version, @Nullable CachedSchema file) {}

    /** A table whose file has never held a good schema, so that it has no version. */
    public record UnreadSchema(TableName table, CachedSchema file) {}

    static SchemasView read(SchemaFeature schemas, StateStore store, Metrics metrics, String text)
            throws StoreException {
        Set<Location> inUse = schemas.filesInUse();
        List<CachedSchema> all = schemas.cache().all().stream()
                .filter(file -> file.state().problem().isEmpty() || inUse.contains(file.location()))
                .toList();
        List<LatestVersion> tables = store.read(handle -> VersionTable.latest(handle, text, ROWS)).stream()
                .map(version -> new LatestVersion(
                        version, schemas.fileOf(version.table()).orElse(null)))
                .toList();
        // Each entry is read once, since it may change in the middle of a sort.
        record FileSortKey(CachedSchema file, boolean usable, long hits) {}
        List<CachedSchema> files = all.stream()
                .filter(file ->
                        file.location().toString().toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT)))
                .map(file -> new FileSortKey(file, file.state().problem().isEmpty(), file.hits()))
                .sorted(Comparator.comparing(FileSortKey::usable)
                        .thenComparingLong(key -> -key.hits)
                        .thenComparing(key -> key.file.location().toString()))
                .limit(ROWS)
                .map(FileSortKey::file)
                .toList();
        Set<TableName> listed = tables.stream().map(row -> row.version.table()).collect(Collectors.toSet());
        List<UnreadSchema> neverRead = Sets.difference(schemas.withFailingFile(), listed).stream()
                .flatMap(table -> schemas.fileOf(table).map(file -> new UnreadSchema(table, file)).stream())
                .filter(row -> row.file.state().schema() == null)
                .filter(row -> (row.table + " " + row.file.location())
                        .toLowerCase(Locale.ROOT)
                        .contains(text.toLowerCase(Locale.ROOT)))
                .sorted(Comparator.comparing(row -> row.table.toString()))
                .limit(ROWS)
                .toList();
        return new SchemasView(
                text,
                neverRead,
                tables,
                files,
                schemas.withStoredLiteral().stream()
                        .sorted(Comparator.comparing(TableName::toString))
                        .limit(ROWS)
                        .toList(),
                all.stream().mapToLong(CachedSchema::hits).sum(),
                all.size(),
                (long) metrics.gaugeValue(SchemaMetrics.SCHEMAS_FAILING),
                (long) metrics.gaugeValue(SchemaMetrics.SCHEMAS_INCOMPATIBLE));
    }

    public boolean isCut() {
        return tables.size() == ROWS || files.size() == ROWS;
    }
}
