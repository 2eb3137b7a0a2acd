package io.hmsguard.partition;

import io.hmsguard.config.Caller;
import io.hmsguard.incident.ObservedListing;
import io.hmsguard.incident.TrafficTable;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.TableName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Runs recorded traffic against a policy, and gathers what would change. */
public final class TrafficReplay implements Consumer<TrafficTable.HourlyListings> {
    /** How a listing's verdict differs from the recorded one. */
    public enum VerdictChange {
        NEWLY_REFUSED,
        /** The listing is over the limit of a rule that is only observed. */
        WOULD_BE_REFUSED,
        NEWLY_PASSED,
        UNKNOWN,
        UNCHANGED
    }

    /** Listings of one caller and table whose verdicts change alike, with the size of the largest. */
    public record ListingGroup(
            VerdictChange change, TableName table, Caller caller, String rule, long calls, Count largest) {}

    private record GroupKey(VerdictChange change, TableName table, Caller caller, String rule) {}

    private final PartitionPolicy policy;
    private final Set<String> catalogUsers;
    private final UnaryOperator<Caller> grouping;
    private final Map<GroupKey, ListingGroup> groups = new HashMap<>();
    private long listings;

    public TrafficReplay(PartitionPolicy policy, Set<String> catalogUsers, UnaryOperator<Caller> grouping) {
        this.grouping = grouping;
        this.policy = policy;
        this.catalogUsers = catalogUsers;
    }

    @Override
    public void accept(TrafficTable.HourlyListings row) {
        listings += row.calls();
        ObservedListing seen = row.listing();
        Decision decision = Decision.of(
                policy.limitsFor(seen.table(), grouping.apply(seen.caller()), catalogUsers),
                seen.unit(),
                seen.size(),
                seen.uncountable() ? Decision.Basis.UNCOUNTABLE : Decision.Basis.COUNTED);
        VerdictChange change =
                switch (decision.action()) {
                    case REFUSED -> seen.served() ? VerdictChange.NEWLY_REFUSED : VerdictChange.UNCHANGED;
                    case WOULD_REFUSE -> seen.served() ? VerdictChange.WOULD_BE_REFUSED : VerdictChange.NEWLY_PASSED;
                    case SERVED, PACED -> seen.served() ? VerdictChange.UNCHANGED : VerdictChange.NEWLY_PASSED;
                    case UNKNOWN -> VerdictChange.UNKNOWN;
                };
        if (change != VerdictChange.UNCHANGED) {
            String rule = decision.limits().rule();
            groups.merge(
                    new GroupKey(change, seen.table(), seen.caller(), rule),
                    new ListingGroup(change, seen.table(), seen.caller(), rule, row.calls(), seen.size()),
                    (a, b) -> new ListingGroup(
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

    /** Returns the groups with the most calls first. */
    public List<ListingGroup> groups(VerdictChange change) {
        return groups.values().stream()
                .filter(group -> group.change == change)
                .sorted(Comparator.comparingLong(ListingGroup::calls)
                        .reversed()
                        .thenComparing(group -> group.table + " " + group.caller))
                .toList();
    }
}
