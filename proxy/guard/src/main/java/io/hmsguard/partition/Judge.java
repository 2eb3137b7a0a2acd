package io.hmsguard.partition;

import com.carrotsearch.hppc.LongHashSet;
import io.hmsguard.config.Caller;
import io.hmsguard.incident.Cause;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.Listing;
import io.hmsguard.metastore.ListingMethod.Unit;
import io.hmsguard.metastore.Selector;
import io.hmsguard.policy.PartitionLimits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Holds one listing against a rule's limit and, for a batch of names, against the caller's budget. */
final class Judge {
    private final Listing listing;
    private final Caller caller;
    private final PartitionCounter counter;
    private final ScanBudgets budgets;
    private final ConnectionQueries queries;
    private final boolean isSmallBatchOfASeries;
    private final List<ScanBudgets.Account> charged = new ArrayList<>();

    Judge(
            Listing listing,
            Caller caller,
            PartitionCounter counter,
            ScanBudgets budgets,
            ConnectionQueries queries,
            boolean isSmallBatchOfASeries) {
        this.isSmallBatchOfASeries = isSmallBatchOfASeries;
        this.queries = queries;
        this.listing = listing;
        this.caller = caller;
        this.counter = counter;
        this.budgets = budgets;
    }

    Judgement judge(PartitionLimits limits) throws IOException {
        Unit unit = listing.method().unit();
        long limit = limits.limitOn(unit);
        try {
            if (limits.paces() && isSmallBatchOfASeries) {
                return unbudgeted(limits, Count.atMost(listing.selection().atMost()));
            }
            Count size = counter.count(limit);
            if (unit == Unit.PARTITIONS && listing.selector() instanceof Selector.Names byName) {
                return judgeBatch(byName, size, limits);
            }
            return Judgement.of(limits, size.exceeds(limit) ? Cause.OVER_LIMIT : null, size);
        } catch (SizeUnknownException unknown) {
            Cause cause =
                    switch (unknown.reason()) {
                        case CALL_IS_FAULTY -> null;
                        case UNCOUNTABLE -> Cause.UNCOUNTABLE;
                        case PROBE_FAILED -> Cause.PROBE_FAILED;
                    };
            Count size = Count.atMost(listing.selection().atMost());
            return new Judgement(limits, cause, size, null, false, String.valueOf(unknown.getMessage()));
        }
    }

    private Judgement judgeBatch(Selector.Names byName, Count size, PartitionLimits limits)
            throws IOException, SizeUnknownException {
        long limit = limits.maxPartitions();
        if (size.exceeds(limit)) {
            return Judgement.of(limits, Cause.OVER_LIMIT, size);
        }
        if (!limits.hasBudget()) {
            return unbudgeted(limits, size);
        }
        // A longer list has come this far only because most of its names match nothing.
        BatchOfNames batch = BatchOfNames.of(byName.names(), limit + Short.MAX_VALUE);
        ScanBudgets.Account account =
                queries.accountFor(new ScanBudgets.Account(caller, listing.table(), limits.rule()), limits);
        charged.add(account);
        ScanBudget.Entry entry = budgets.read(account, (budget, now) -> budget.enter(batch, limits, now));
        return switch (entry.standing()) {
            case FREE, WITHIN -> new Judgement(limits, null, size, Count.exactly(entry.total()), false, "");
            case RETRY -> new Judgement(limits, Cause.OVER_BUDGET, size, Count.atLeast(entry.total()), true, "");
            case OVER -> {
                // A scan that is only observed goes on, and one check of it is enough.
                if (limits.observes() && entry.total() - batch.size() > limit) {
                    budgets.update(account, (budget, now) -> budget.chargeObserved(batch, now));
                    yield new Judgement(limits, Cause.OVER_BUDGET, size, Count.exactly(entry.total()), true, "");
                }
                yield settle(account, byName, batch, size, limits);
            }
        };
    }

    private Judgement unbudgeted(PartitionLimits limits, Count size) {
        return new Judgement(limits, null, size, listing.selection().atMost() > 1 ? Count.UNKNOWN : null, false, "");
    }

    /** Call it with the number of partitions that the listing returned. */
    void served(long rows) {
        if (rows < listing.selection().atMost()) {
            charged.forEach(account -> budgets.update(account, (budget, now) -> budget.noteMissing()));
        }
    }

    /** The names are over the budget, but writers also ask for partitions that do not exist, and those cost nothing. */
    private Judgement settle(
            ScanBudgets.Account account, Selector.Names byName, BatchOfNames batch, Count size, PartitionLimits limits)
            throws IOException, SizeUnknownException {
        LongHashSet asked = budgets.read(account, (budget, now) -> budget.namesWith(batch.hashes()));
        boolean someAreMissing = budgets.read(account, (budget, now) -> budget.hasAskedForMissing());
        LongHashSet existing = counter.existing(asked, someAreMissing ? Optional.empty() : Optional.of(byName));
        LongHashSet missing = asked.clone();
        missing.removeAll(existing);
        long total = budgets.read(account, (budget, now) -> budget.totalWith(batch, existing.size(), missing.size()));
        boolean over = total > limits.maxPartitions();
        if (over && !limits.observes()) {
            budgets.update(account, (budget, now) -> budget.refuse(batch, now));
            return new Judgement(limits, Cause.OVER_BUDGET, size, Count.atLeast(total), false, "");
        }
        budgets.update(account, (budget, now) -> {
            if (over) {
                budget.chargeObserved(batch, now);
            } else {
                budget.charge(batch, now);
            }
            budget.forgive(missing, now);
        });
        return new Judgement(limits, over ? Cause.OVER_BUDGET : null, size, Count.exactly(total), false, "");
    }
}
