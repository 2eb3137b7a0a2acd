package io.hmsguard.scheduler;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The calls that run on one metastore. A quick one takes a seat, and any other two, since it
 * keeps a core busy where a quick one mostly waits for the database. It is not thread-safe.
 *
 * <p>A few spare seats above the limit keep long calls from shutting out the others. A quick call gets one unless
 * others of its kind are being served. Any other gets one only if all that run have been running for a while. A caller whose
 * last call of that method is still running gets none, or it would fill the metastore two calls at a time.
 */
final class MetastoreSeats {
    static final int SPARE = 2;

    private static final long A_WHILE_NANOS = Duration.ofSeconds(1).toNanos();

    private static final double LOG_QUICK_NANOS = Math.log(250e6);
    private static final double LOG_MUCH_QUICKER = Math.log(4);

    /** Two calls that take this part cannot run together, and the rest is left for others. */
    private static final double LARGEST_PART_OF_BYTES = 0.75;

    final SeatLimit limit;
    final Allowance bytes;

    private final Set<Ticket> running = new HashSet<>();
    private int taken;
    private @Nullable SeatCensus census;

    private record CallerMethod(CallerAccount account, String method) {}

    private record SeatCensus(
            long takenAt,
            double logUsualNanos,
            int recent,
            Multiset<Ticket.CallKind> recentAndQuick,
            Set<CallerMethod> longRunning,
            Multiset<Ticket.CallKind> kinds) {}

    MetastoreSeats(LongSupplier maxBytes, long now) {
        this.limit = new SeatLimit(now);
        this.bytes = new Allowance(maxBytes, LARGEST_PART_OF_BYTES);
    }

    int running() {
        return running.size();
    }

    int taken() {
        return taken;
    }

    boolean hasFreeSeat() {
        return taken < limit.limit();
    }

    /** A busy metastore slows every call, so a small one is also quick if it takes far less than those that run. */
    boolean isQuick(Ticket ticket, long now) {
        double time = ticket.logUsualNanos();
        return ticket.cost.isSmall() && (time < LOG_QUICK_NANOS || time + LOG_MUCH_QUICKER < census(now).logUsualNanos);
    }

    boolean hasSpareSeatFor(Ticket ticket, long now) {
        boolean quick = isQuick(ticket, now);
        SeatCensus seats = census(now);
        int ofItsKind = seats.kinds.count(ticket.kind);
        return (quick ? seats.recentAndQuick.count(ticket.kind) : seats.recent) < SPARE
                && !seats.longRunning.contains(new CallerMethod(ticket.account, ticket.method))
                && switch (ticket.kind) {
                    case SMALL_READ -> quick || ofItsKind < 2 * limit.limit();
                    case LARGE_READ, WRITE -> ofItsKind < 2 * limit.limit();
                    case PROBE -> ofItsKind < limit.limit();
                };
    }

    private SeatCensus census(long now) {
        if (census == null || census.takenAt != now) {
            int recent = 0;
            double logTimes = 0;
            Multiset<Ticket.CallKind> recentAndQuick = EnumMultiset.create(Ticket.CallKind.class);
            Set<CallerMethod> longRunning = new HashSet<>();
            Multiset<Ticket.CallKind> kinds = EnumMultiset.create(Ticket.CallKind.class);
            for (Ticket ticket : running) {
                kinds.add(ticket.kind, ticket.seatsTaken());
                logTimes += ticket.logUsualNanos() * ticket.seatsTaken();
                if (now - ticket.startedAt >= A_WHILE_NANOS) {
                    longRunning.add(new CallerMethod(ticket.account, ticket.method));
                } else {
                    recent++;
                    recentAndQuick.add(ticket.kind, ticket.startedQuick ? 1 : 0);
                }
            }
            census = new SeatCensus(now, logTimes / Math.max(1, taken), recent, recentAndQuick, longRunning, kinds);
        }
        return census;
    }

    void seat(Ticket ticket) {
        running.add(ticket);
        taken += ticket.seatsTaken();
        census = null;
    }

    void free(Ticket ticket) {
        running.remove(ticket);
        taken -= ticket.seatsTaken();
        census = null;
    }
}
