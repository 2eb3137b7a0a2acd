package io.hmsguard.partition;

import com.carrotsearch.hppc.LongHashSet;
import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableName;
import io.hmsguard.relay.Connection;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Measures one connection's listings against a rule: each by itself, and a batch of names as part of its query. */
final class ListingMeasurer {
    private final Connection connection;
    private final PartitionRules rules;
    private final ScanBudgets budgets;
    private final ConnectionQueries queries;
    private @Nullable TableName lastSplit;

    ListingMeasurer(Connection connection, PartitionRules rules, ScanBudgets budgets) {
        this.connection = connection;
        this.rules = rules;
        this.budgets = budgets;
        this.queries = new ConnectionQueries(budgets, connection.id());
    }

    Measurement measure(ListingCall listing, PartitionCounter counter, PartitionLimits limits) throws IOException {
        long limit = limits.limitOn(listing.unit());
        Count atMost = Count.atMost(listing.selection().atMost());
        try {
            if (listing.unit() != ListingUnit.PARTITIONS || !(listing.selector() instanceof Selector.Names byName)) {
                return Measurement.counted(counter.count(limit));
            }
            Count size = limits.paces() && isSmallBatchOfASeries(listing) ? atMost : counter.count(limit);
            if (size.exceeds(limit) || (!limits.hasBudget() && atMost.isWithin(1))) {
                return Measurement.counted(size);
            }
            return limits.hasBudget()
                    ? addUp(accountFor(listing, limits), byName, size, counter, limits)
                    : Measurement.addedUp(size, Count.UNKNOWN, false);
        } catch (SizeUnknownException unknown) {
            return new Measurement(unknown.reason(), atMost, null, false, String.valueOf(unknown.getMessage()));
        }
    }

    /** Splitting a batch lists all the table's names for their order, so splitting each of a series would be quadratic. */
    private boolean isSmallBatchOfASeries(ListingCall listing) {
        return listing.selection().atMost() <= Cost.SMALL_PARTITIONS
                && (listing.tableName().equals(lastSplit) || rules.isImpalasCatalog(connection.caller()));
    }

    /** Notes that the listing is about to be paced, so that later small batches of the table run whole. */
    void splits(ListingCall listing) {
        if (listing.selector() instanceof Selector.Names) {
            lastSplit = listing.tableName();
        }
    }

    private ScanBudgets.Account accountFor(ListingCall listing, PartitionLimits limits) {
        return queries.accountFor(sharedAccount(listing, limits), limits);
    }

    private ScanBudgets.Account sharedAccount(ListingCall listing, PartitionLimits limits) {
        return new ScanBudgets.Account(connection.caller(), listing.tableName(), limits.rule());
    }

    private Measurement addUp(
            ScanBudgets.Account account,
            Selector.Names byName,
            Count size,
            PartitionCounter counter,
            PartitionLimits limits)
            throws IOException, SizeUnknownException {
        long limit = limits.maxPartitions();
        // A list that is longer than the limit gets here only if most of its names match no partition.
        BatchOfNames batch = BatchOfNames.of(byName.names(), limit + Short.MAX_VALUE);
        ScanBudget.BatchCharge charge = budgets.read(account, (budget, now) -> budget.enter(batch, limits, now));
        if (charge.status() == ScanBudget.BatchStatus.RETRY) {
            return Measurement.addedUp(size, Count.atLeast(charge.total()), true);
        } else if (charge.status() != ScanBudget.BatchStatus.OVER) {
            return Measurement.addedUp(size, Count.exactly(Math.min(limit, charge.total())), false);
        } else if (limits.observes() && charge.total() - batch.size() > limit) {
            // An observed scan goes on after it is over the limit, and its names need not be checked again.
            budgets.update(account, (budget, now) -> budget.chargeObserved(batch, now));
            return Measurement.addedUp(size, Count.exactly(charge.total()), true);
        }
        // The names are over the budget, but writers also ask for partitions that do not exist, and those cost nothing.
        LongHashSet asked = budgets.read(account, (budget, now) -> budget.namesWith(batch.hashes()));
        boolean someAreMissing = budgets.read(account, (budget, now) -> budget.hasAskedForMissing());
        LongHashSet existing = counter.existing(asked, someAreMissing ? Optional.empty() : Optional.of(byName));
        LongHashSet missing = asked.clone();
        missing.removeAll(existing);
        long total = budgets.read(account, (budget, now) -> budget.totalWith(batch, existing.size(), missing.size()));
        if (total > limit && !limits.observes()) {
            budgets.update(account, (budget, now) -> budget.refuse(batch, now));
            return Measurement.addedUp(size, Count.atLeast(total), false);
        }
        budgets.update(account, (budget, now) -> {
            if (total > limit) {
                budget.chargeObserved(batch, now);
            } else {
                budget.charge(batch, now);
            }
            budget.refund(missing, now);
        });
        return Measurement.addedUp(size, Count.exactly(total), false);
    }

    /** Notes when a batch returned fewer partitions than it named, since a sample of names is then no longer enough. */
    void served(ListingCall listing, AppliedLimits applied, long rows) {
        if (listing.unit() == ListingUnit.PARTITIONS
                && listing.selector() instanceof Selector.Names
                && rows < listing.selection().atMost()) {
            budgeted(applied)
                    .forEach(rule -> budgets.update(accountFor(listing, rule), (budget, now) -> budget.noteMissing()));
        }
    }

    /** Returns a reader that reports a name listing to the caller's budgets, with its names if they are within the limit. */
    ReplyShape.Rows nameWatcher(ListingCall listing, AppliedLimits applied) {
        List<PartitionLimits> budgeted = budgeted(applied);
        return (reader, type, count) -> {
            boolean narrowForAny =
                    count <= budgets.mostNames() && budgeted.stream().anyMatch(rule -> count <= rule.maxPartitions());
            long[] names = new long[narrowForAny ? count : 0];
            for (int i = 0; i < names.length; i++) {
                names[i] = NameHash.of(reader.readShortBinary());
            }
            reader.skipElements(type, count - names.length);
            for (PartitionLimits rule : budgeted) {
                ScanBudgets.Account account = sharedAccount(listing, rule);
                if (count <= rule.maxPartitions()) {
                    budgets.update(account, (budget, now) -> budget.noteListing(names, rule, now));
                    queries.listedFewNames(account);
                } else {
                    budgets.update(account, (budget, now) -> budget.noteWideListing(connection.id(), rule, now));
                    queries.listedManyNames(account);
                }
            }
        };
    }

    private static List<PartitionLimits> budgeted(AppliedLimits applied) {
        return applied.all().filter(PartitionLimits::hasBudget).toList();
    }
}
