package io.hmsguard.partition;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Hive and Spark list a table's names and then fetch its partitions on the same connection. Such batches are known to be
 * one query's, so they get a budget of their own, which each new listing starts afresh.
 */
final class ConnectionQueries {
    private static final int MAX_TABLES = 256;

    private final ScanBudgets budgets;
    private final long connection;
    /** Holds the accounts whose names this connection has listed, and whether it has fetched a batch since. */
    private final Map<ScanBudgets.Account, Boolean> hasFetched = new LinkedHashMap<>();

    ConnectionQueries(ScanBudgets budgets, long connection) {
        this.budgets = budgets;
        this.connection = connection;
    }

    /** Returns the connection to the shared account, where a listing within the limit makes its names free to fetch. */
    void listedFewNames(ScanBudgets.Account shared) {
        hasFetched.remove(shared);
    }

    void listedManyNames(ScanBudgets.Account shared) {
        hasFetched.remove(shared);
        hasFetched.put(shared, false);
        if (hasFetched.size() > MAX_TABLES) {
            hasFetched.remove(hasFetched.keySet().iterator().next());
        }
    }

    /** Returns the connection's own account if it has listed the table's names, and otherwise the shared one. */
    ScanBudgets.Account accountFor(ScanBudgets.Account shared, PartitionLimits limits) {
        Boolean fetched = hasFetched.replace(shared, true);
        if (fetched == null) {
            return shared;
        }
        ScanBudgets.Account own = shared.on(connection);
        if (!fetched) {
            budgets.update(shared, (budget, now) -> budget.forgetListing(connection));
            budgets.update(own, (budget, now) -> budget.startQuery(limits, now));
        }
        return own;
    }
}
