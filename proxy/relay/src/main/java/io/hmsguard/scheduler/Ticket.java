package io.hmsguard.scheduler;

import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.HiveMethod;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One call's place in the scheduler, from its arrival until it is closed. The scheduler's lock guards its fields. */
public final class Ticket implements AutoCloseable {
    /** A waiting call checks this often whether its client has left. */
    static final long RECHECK_MILLIS = 250;

    private static final double LOG_UNKNOWN_METHOD_NANOS = Math.log(100e6);

    /** This rough figure only orders the queue. A caller is charged the true time afterwards. */
    private static final long NANOS_PER_BYTE = 100;

    private static final double LONGEST_EXPECTED_NANOS = 250e6;

    /** Of two callers that have taken nothing, the one with a small call goes first. */
    private static final double LONGEST_EXPECTED_NANOS_IF_SMALL = 50e6;

    enum CallKind {
        SMALL_READ,
        LARGE_READ,
        WRITE,
        PROBE
    }

    enum TicketState {
        WAITING,
        RUNNING,
        REFUSED,
        CLOSED
    }

    final CallerAccount account;
    final CallerAccount.VirtualClock clock;
    final MetastoreSeats seats;
    final CallTerms terms;
    final Cost cost;
    final String method;
    final CallKind kind;
    final boolean neverWaits;
    private final LogMean everyonesTime;
    private final LogMean callersTime;
    final long arrivedAt;
    final long number;

    volatile TicketState state = TicketState.WAITING;
    volatile @Nullable WaitReason reason;
    long virtualStart;
    long virtualEnd;
    long startedAt;
    long startWindow;
    int seatsAtStart;
    boolean startedQuick;

    private final UpstreamScheduler scheduler;
    private final CountDownLatch decided = new CountDownLatch(1);

    Ticket(
            UpstreamScheduler scheduler,
            Demand demand,
            CallerAccount account,
            MetastoreSeats seats,
            LogMean methodTime,
            long number,
            long now) {
        this.scheduler = scheduler;
        this.account = account;
        this.seats = seats;
        this.terms = demand.terms();
        this.cost = demand.cost();
        this.method = demand.methodName();
        this.neverWaits = demand.method().neverWaits();
        this.everyonesTime = methodTime;
        this.callersTime = account.methodTimes.computeIfAbsent(method, first -> new LogMean());
        this.number = number;
        boolean isBulk = !cost.isSmall() || demand.method().role() instanceof HiveMethod.ListsPartitions;
        this.clock = isBulk ? account.bulk : account.others;
        this.arrivedAt = now;
        if (demand.probe()) {
            kind = CallKind.PROBE;
        } else if (demand.method().isWrite()) {
            kind = CallKind.WRITE;
        } else {
            kind = cost.isSmall() ? CallKind.SMALL_READ : CallKind.LARGE_READ;
        }
    }

    double logUsualNanos() {
        LogMean time = callersTime.isEmpty() ? everyonesTime : callersTime;
        return time.isEmpty() ? LOG_UNKNOWN_METHOD_NANOS : time.value();
    }

    /** Only a small call's time says what its method takes. */
    void took(long nanos) {
        if (cost.isSmall()) {
            everyonesTime.add(Math.log(nanos + 1.0));
            callersTime.add(Math.log(nanos + 1.0));
        }
    }

    int seatsTaken() {
        return startedQuick ? 1 : 2;
    }

    long expectedNanos() {
        double nanos = Math.exp(logUsualNanos()) + (double) cost.bytes() * NANOS_PER_BYTE;
        return (long) Math.min(nanos, cost.isSmall() ? LONGEST_EXPECTED_NANOS_IF_SMALL : LONGEST_EXPECTED_NANOS);
    }

    void decide(TicketState outcome) {
        state = outcome;
        decided.countDown();
    }

    /**
     * Waits until the call may be sent, and returns how many nanoseconds that took. If it throws, the ticket is closed.
     *
     * @throws BusyException after the longest wait of its terms
     */
    public long await(BooleanSupplier clientHasLeft) throws IOException {
        if (state == TicketState.RUNNING && reason == null) {
            return 0;
        }
        boolean mayBeSent = false;
        try {
            boolean isDecided;
            do {
                isDecided = decided.await(RECHECK_MILLIS, TimeUnit.MILLISECONDS);
                if (!startedWithoutRoom() && clientHasLeft.getAsBoolean()) {
                    throw new EOFException("the client has left");
                }
            } while (!isDecided);
            WaitReason waitedFor = Objects.requireNonNull(reason);
            if (state == TicketState.REFUSED) {
                throw new BusyException(waitedFor);
            } else if (!startedWithoutRoom()) {
                terms.listener().waited(waitedFor, arrivedAt, startedAt);
            }
            mayBeSent = true;
            return startedAt - arrivedAt;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the guard is stopping");
        } finally {
            if (!mayBeSent) {
                close();
            }
        }
    }

    public boolean isWaiting() {
        return state == TicketState.WAITING;
    }

    private boolean startedWithoutRoom() {
        return terms.observed() && reason != null && reason != WaitReason.PARTITIONS;
    }

    /** Frees the seat once the whole reply has been read, and learns from the time that it took. */
    public void finish(long replyBytes) {
        long now = scheduler.finish(this, replyBytes);
        if (startedWithoutRoom()) {
            terms.listener().waited(Objects.requireNonNull(reason), startedAt, now);
        }
    }

    /** Notes that the metastore did not answer in time. The call keeps its seat, since the metastore goes on with it. */
    public void timedOut() {
        scheduler.timedOut(this);
    }

    /** Frees the seat, or leaves the queue. Closing it again does nothing. */
    @Override
    public void close() {
        if (state != TicketState.CLOSED) {
            scheduler.close(this);
        }
    }
}
