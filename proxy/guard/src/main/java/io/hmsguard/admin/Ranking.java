package io.hmsguard.admin;

import io.hmsguard.incident.TotalsTable.Totals;
import io.hmsguard.incident.Verdict;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The tables, users or rules with the most refusals, then with the most other incidents, and then with the most partitions served. */
public record Ranking(String title, List<RankingLine> entries) {
    private static final int LENGTH = 6;

    /** A table, user or rule, with the link to its incidents. */
    public record RankingLine(String name, String link, Totals totals) {}

    static Ranking of(String title, Map<String, Totals> totals, UnaryOperator<String> link) {
        Comparator<RankingLine> heaviest = Comparator.comparingLong((RankingLine entry) -> -entry.totals.refused())
                .thenComparingLong(
                        entry -> -entry.totals.of(Verdict.WOULD_REFUSE).incidents())
                .thenComparingLong(entry -> -entry.totals.incidents())
                .thenComparingLong(entry -> -entry.totals.of(Verdict.SERVED).partitions())
                .thenComparing(RankingLine::name);
        return new Ranking(
                title,
                totals.entrySet().stream()
                        .map(entry -> new RankingLine(entry.getKey(), link.apply(entry.getKey()), entry.getValue()))
                        .sorted(heaviest)
                        .limit(LENGTH)
                        .toList());
    }

    public long most() {
        return entries.stream()
                .mapToLong(entry -> entry.totals.incidents())
                .max()
                .orElse(0);
    }
}
