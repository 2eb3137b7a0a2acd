package io.hmsguard.partition;

import io.hmsguard.config.Caller;
import io.hmsguard.incident.ObservedListing;
import io.hmsguard.incident.TrafficTable;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.Policy;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Runs recorded traffic against a policy, and gathers what would change. */
public final class TrafficReplay implements Consumer<TrafficTable.HourlyListings> {
    /** How a listing's fate differs from the recorded one. */
    public enum Change {
        NEWLY_REFUSED,
        /** Over the limit of a rule that is only observed. */
        WOULD_BE_REFUSED,
        NEWLY_PASSED,
        UNKNOWN,
        UNCHANGED
    }

    /** Listings of one caller and table that fare alike, with the size of the largest. */
    public record Group(Change change, TableName table, Caller caller, String rule, long calls, Count largest) {}

    private record Key(Change change, TableName table, Caller caller, String rule) {}

    private final Policy policy;
    private final Set<String> catalogUsers;
    private final UnaryOperator<Caller> grouping;
    private final Map<Key, Group> groups = new HashMap<>();
    private long listings;

    public TrafficReplay(Policy policy, Set<String> catalogUsers, UnaryOperator<Caller> grouping) {
        this.grouping = grouping;
        this.policy = policy;
        this.catalogUsers = catalogUsers;
    }

    @Override
    public void accept(TrafficTable.HourlyListings row) {
        listings += row.calls();
        ObservedListing seen = row.listing();
        Decision decision = Decision.of(
                policy.rulingFor(seen.table(), grouping.apply(seen.caller()), catalogUsers),
                seen.unit(),
                seen.size(),
                seen.uncountable() ? Decision.Basis.UNCOUNTABLE : Decision.Basis.COUNTED);
        Change change =
                switch (decision.action()) {
                    case REFUSED -> seen.served() ? Change.NEWLY_REFUSED : Change.UNCHANGED;
                    case WOULD_REFUSE -> seen.served() ? Change.WOULD_BE_REFUSED : Change.NEWLY_PASSED;
                    case SERVED, PACED -> seen.served() ? Change.UNCHANGED : Change.NEWLY_PASSED;
                    case UNKNOWN -> Change.UNKNOWN;
                };
        if (change != Change.UNCHANGED) {
            String rule = decision.limits().rule();
            groups.merge(
                    new Key(change, seen.table(), seen.caller(), rule),
                    new Group(change, seen.table(), seen.caller(), rule, row.calls(), seen.size()),
                    (a, b) -> new Group(
                            change,
                            a.table,
                            a.caller,
                            rule,
                            a.calls + b.calls,
                            a.largest.atLeast() >= b.largest.atLeast() ? a.largest : b.largest));
        }
    }

    public long listings() {
        return listings;
    }

    /** The busiest first. */
    public List<Group> groups(Change change) {
        return groups.values().stream()
                .filter(group -> group.change == change)
                .sorted(Comparator.comparingLong(Group::calls)
                        .reversed()
                        .thenComparing(group -> group.table + " " + group.caller))
                .toList();
    }
}
