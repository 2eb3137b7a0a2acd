package io.hmsguard.scheduler;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An amount that running calls share, such as bytes. It is not thread-safe.
 *
 * <p>No call takes more than a set part, so one huge call leaves room for others. When a call does not fit, later ones
 * may pass it, but together only by as much as still leaves room for it. So it starts once the earlier calls have ended.
 */
final class Allowance {
    private final LongSupplier capacity;
    private final double largestPart;
    private final Map<Ticket, Long> held = new HashMap<>();
    private final Set<Ticket> passed = new HashSet<>();
    private @Nullable Ticket blocked;
    private long blockedAmount;
    private long used;
    private long usedByPassed;

    Allowance(LongSupplier capacity, double largestPart) {
        // Two largest shares of partitions must fit together, or two calls could each be owed what the other needs.
        this.capacity = () -> Math.max(2, capacity.getAsLong());
        this.largestPart = largestPart;
    }

    boolean hasRoomFor(long amount) {
        return blocked == null && share(amount) <= capacity.getAsLong() - used;
    }

    /** Returns whether the call may start. The oldest that may not is owed its room from then on. */
    boolean admits(Ticket ticket, long amount) {
        if (blocked == ticket && used == usedByPassed) {
            return true; // Small and observed calls take what they need, and must not keep it out for ever.
        }
        boolean admitted = share(amount) <= capacity.getAsLong() - used
                && (blocked == null
                        || blocked == ticket
                        || usedByPassed + share(amount) <= capacity.getAsLong() - share(blockedAmount));
        if (!admitted && (blocked == null || ticket.number < blocked.number)) {
            owe(ticket, amount);
        }
        return admitted;
    }

    /** Takes the amount whether or not there is room. */
    void take(Ticket ticket, long amount) {
        withdraw(ticket);
        if (amount > 0) {
            long share = share(amount);
            held.put(ticket, share);
            used += share;
            if (blocked != null) {
                passed.add(ticket);
                usedByPassed += share;
            }
        }
    }

    /** Frees what the call holds, or is owed. */
    void release(Ticket ticket) {
        withdraw(ticket);
        Long share = held.remove(ticket);
        if (share != null) {
            used -= share;
            usedByPassed -= passed.remove(ticket) ? share : 0;
        }
    }

    private void withdraw(Ticket ticket) {
        if (blocked == ticket) {
            owe(null, 0);
        }
    }

    private void owe(@Nullable Ticket ticket, long amount) {
        blocked = ticket;
        blockedAmount = amount;
        passed.clear();
        usedByPassed = 0;
    }

    long used() {
        return used;
    }

    /** An unknown amount counts as the largest part, and under no limit as nothing. */
    private long share(long amount) {
        long all = capacity.getAsLong();
        return all == Long.MAX_VALUE && amount > Integer.MAX_VALUE
                ? 0
                : Math.min(amount, Math.max(1, (long) (all * largestPart)));
    }
}
