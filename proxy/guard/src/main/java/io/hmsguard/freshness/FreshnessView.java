package io.hmsguard.freshness;

import com.google.common.collect.Comparators;
import io.hmsguard.settings.ImpalaSettings;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What the freshness page shows, for all tables or for the one that is named. Tables with problems come first. */
public record FreshnessView(
        String table,
        ImpalaSettings impala,
        String watcher,
        String problem,
        List<TableStatus> tables,
        List<AddedPartitions.AddedPartition> added,
        List<StatementLog.LoggedStatement> statements,
        boolean isNewest,
        boolean hasOlder) {
    public static final int ROWS = 100;
    private static final int STATEMENTS = 25;
    private static final int ADDED = 10;

    static FreshnessView read(
            FreshnessFeature freshness, ImpalaSettings impala, StateStore store, String table, long before)
            throws StoreException {
        List<TableStatus> tables = freshness.status().stream()
                .filter(status -> table.isEmpty() || status.table().toString().equals(table))
                .sorted(Comparator.comparing(
                                (TableStatus status) -> status.problems().isEmpty())
                        .thenComparing(status -> -status.lag().toSeconds() / 10)
                        .thenComparing(status -> status.findingCount() == 0)
                        .thenComparing(status -> status.table().toString()))
                .toList();
        List<StatementLog.LoggedStatement> statements =
                store.read(handle -> StatementLog.latest(handle, table, before, STATEMENTS + 1));
        return new FreshnessView(
                table,
                impala,
                freshness.watcher(),
                freshness.problem(),
                tables,
                store.read(handle -> AddedPartitions.latest(handle, table, ADDED)),
                statements.stream().limit(STATEMENTS).toList(),
                before == Long.MAX_VALUE,
                statements.size() > STATEMENTS);
    }

    public TableFreshness freshnessOf(TableStatus status) {
        return TableFreshness.of(status, problem.isEmpty(), impala);
    }

    public List<StatementInFlight> inFlight() {
        return isNewest
                ? tables.stream()
                        .flatMap(status -> Stream.ofNullable(status.inFlight()))
                        .toList()
                : List.of();
    }

    public Duration lag() {
        return tables.stream().map(TableStatus::lag).reduce(Duration.ZERO, Comparators::max);
    }

    public long pending() {
        return tables.stream().mapToLong(TableStatus::pending).sum();
    }

    public long failing() {
        return tables.stream().filter(status -> !status.problems().isEmpty()).count();
    }

    public long findings() {
        return tables.stream().mapToLong(TableStatus::findingCount).sum();
    }

    /** Returns a few findings for each table, or all that are kept when the page is about one table. */
    public List<FileFindings.FileFinding> findingsOf(TableStatus status) {
        return status.findings().stream()
                .limit(table.isEmpty() ? 3 : Long.MAX_VALUE)
                .toList();
    }
}
