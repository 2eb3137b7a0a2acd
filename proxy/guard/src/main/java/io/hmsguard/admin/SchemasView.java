package io.hmsguard.admin;

import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.schema.CachedSchema;
import io.hmsguard.schema.SchemaMetrics;
import io.hmsguard.schema.SchemaVersion;
import io.hmsguard.schema.VersionTable;
import io.hmsguard.store.StoreException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What the page of schemas shows: tables by their newest version, and the cache by its files. Troubled ones are first. */
public record SchemasView(
        String text,
        List<Row> tables,
        List<CachedSchema> files,
        List<TableName> withStoredLiteral,
        long hits,
        long cached,
        long failing,
        long incompatible) {
    static final int ROWS = 100;

    /** The file is null if the table has none in the cache. */
    public record Row(SchemaVersion version, @Nullable CachedSchema file) {}

    static SchemasView read(Sources sources, String text) throws StoreException {
        Collection<CachedSchema> all = sources.schemas().cache().all();
        List<Row> tables = sources.store().read(handle -> VersionTable.latest(handle, text, ROWS)).stream()
                .map(version -> new Row(
                        version, sources.schemas().fileOf(version.table()).orElse(null)))
                .toList();
        // Each entry is read once, since it may change in the middle of a sort.
        record Ranked(CachedSchema file, boolean sound, long hits) {}
        List<CachedSchema> files = all.stream()
                .filter(file ->
                        file.location().toString().toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT)))
                .map(file -> new Ranked(file, file.state().problem().isEmpty(), file.hits()))
                .sorted(Comparator.comparing(Ranked::sound)
                        .thenComparingLong(ranked -> -ranked.hits)
                        .thenComparing(ranked -> ranked.file.location().toString()))
                .limit(ROWS)
                .map(Ranked::file)
                .toList();
        Metrics metrics = sources.metrics();
        return new SchemasView(
                text,
                tables,
                files,
                sources.schemas().withStoredLiteral().stream()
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
