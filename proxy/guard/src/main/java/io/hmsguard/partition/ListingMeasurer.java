package io.hmsguard.partition;

import com.carrotsearch.hppc.LongHashSet;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.Policy;
import io.hmsguard.relay.Connection;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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

    /** To split a batch of names the guard lists all names, for their order. For each batch in turn that is quadratic. */
    private boolean isSmallBatchOfASeries(ListingCall listing) {
        return listing.selection().atMost() <= LoadAdmission.SMALL
                && (listing.tableName().equals(lastSplit) || rules.isImpalasCatalog(connection.caller()));
    }

    /** Call it when the listing is about to be paced. */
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
        // A longer list has come this far only because most of its names match nothing.
        BatchOfNames batch = BatchOfNames.of(byName.names(), limit + Short.MAX_VALUE);
        ScanBudget.BatchCharge entry = budgets.read(account, (budget, now) -> budget.enter(batch, limits, now));
        if (entry.status() == ScanBudget.BatchStatus.RETRY) {
            return Measurement.addedUp(size, Count.atLeast(entry.total()), true);
        } else if (entry.status() != ScanBudget.BatchStatus.OVER) {
            return Measurement.addedUp(size, Count.exactly(Math.min(limit, entry.total())), false);
        } else if (limits.observes() && entry.total() - batch.size() > limit) {
            // A scan that is only observed goes on, and one check of it is enough.
            budgets.update(account, (budget, now) -> budget.chargeObserved(batch, now));
            return Measurement.addedUp(size, Count.exactly(entry.total()), true);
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
            budget.forgive(missing, now);
        });
        return Measurement.addedUp(size, Count.exactly(total), false);
    }

    /** Call it with the number of partitions that the listing returned. */
    void served(ListingCall listing, Policy.Ruling ruling, long rows) {
        if (listing.unit() == ListingUnit.PARTITIONS
                && listing.selector() instanceof Selector.Names
                && rows < listing.selection().atMost()) {
            budgeted(ruling)
                    .forEach(rule -> budgets.update(accountFor(listing, rule), (budget, now) -> budget.noteMissing()));
        }
    }

    /** Tells the caller's budgets of a name listing, and of its names where it is within their limit. */
    ReplyShape.Rows nameWatcher(ListingCall listing, Policy.Ruling ruling) {
        List<PartitionLimits> budgeted = budgeted(ruling);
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

    private static List<PartitionLimits> budgeted(Policy.Ruling ruling) {
        return Stream.concat(Stream.of(ruling.inForce()), ruling.trials().stream())
                .filter(PartitionLimits::hasBudget)
                .toList();
    }
}
