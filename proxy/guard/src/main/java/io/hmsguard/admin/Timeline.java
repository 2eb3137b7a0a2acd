package io.hmsguard.admin;

import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.TotalsTable.Totals;
import io.hmsguard.incident.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The data of the time chart. */
public record Timeline(DashboardPeriod period, Map<Instant, Totals> steps) {
    /** Returns four rows of numbers: the times, listings served, queries refused, and queries that would be refused. */
    public String json() {
        return List.of(
                        steps.keySet().stream().map(Instant::getEpochSecond).toList(),
                        row(totals -> totals.of(Verdict.SERVED).calls()),
                        row(Totals::refused),
                        row(totals -> totals.of(Verdict.WOULD_REFUSE).incidents()))
                .toString();
    }

    public boolean isEmpty() {
        return steps.values().stream().allMatch(totals -> totals.byVerdict().isEmpty());
    }

    private List<Long> row(ToLongFunction<Totals> value) {
        return steps.values().stream().map(value::applyAsLong).toList();
    }
}
