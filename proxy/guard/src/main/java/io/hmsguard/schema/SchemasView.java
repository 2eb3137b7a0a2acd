package io.hmsguard.schema;

import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What the page of schemas shows: tables by their newest version, and the cache by its files. Files with problems come first. */
public record SchemasView(
        String text,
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

    static SchemasView read(SchemaFeature schemas, StateStore store, Metrics metrics, String text)
            throws StoreException {
        Collection<CachedSchema> all = schemas.cache().all();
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
        return new SchemasView(
                text,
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
