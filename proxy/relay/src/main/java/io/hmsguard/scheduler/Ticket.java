package io.hmsguard.scheduler;

import io.hmsguard.metastore.Cost;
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
    private static final long RECHECK_MILLIS = 250;

    /** A small call of a method that usually takes less than this is quick. */
    private static final double LOG_QUICK_NANOS = Math.log(250e6);

    private static final long UNKNOWN_METHOD_NANOS = 100_000_000;

    /** This rough figure only orders the queue. A caller is charged the true time afterwards. */
    private static final long NANOS_PER_BYTE = 100;

    private static final long LONGEST_EXPECTED_NANOS = 250_000_000;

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
    final MetastoreSeats seats;
    final CallTerms terms;
    final Cost cost;
    final String method;
    final CallKind kind;
    final boolean neverWaits;
    final LogMean methodTime;
    final long arrivedAt;
    final long number;

    volatile TicketState state = TicketState.WAITING;
    volatile @Nullable WaitReason reason;
    long virtualStart;
    long virtualEnd;
    long startedAt;
    long startWindow;
    int callsAtStart;
    boolean startedQuick;

    private final UpstreamScheduler scheduler;
    private final CountDownLatch decided = new CountDownLatch(1);

    Ticket(UpstreamScheduler scheduler, Demand demand, CallerAccount account, MetastoreSeats seats, LogMean methodTime, long number, long now) {
        this.scheduler = scheduler;
        this.account = account;
        this.seats = seats;
        this.terms = demand.terms();
        this.cost = demand.cost();
        this.method = demand.methodName();
        this.neverWaits = demand.method().neverWaits();
        this.methodTime = methodTime;
        this.number = number;
        this.arrivedAt = now;
        if (demand.probe()) {
            kind = CallKind.PROBE;
        } else if (demand.method().isWrite()) {
            kind = CallKind.WRITE;
        } else {
            kind = cost.isSmall() ? CallKind.SMALL_READ : CallKind.LARGE_READ;
        }
    }

    boolean isQuick() {
        return cost.isSmall() && (methodTime.isEmpty() || methodTime.value() < LOG_QUICK_NANOS);
    }

    long expectedNanos() {
        double usual = methodTime.isEmpty() ? UNKNOWN_METHOD_NANOS : Math.exp(methodTime.value());
        return (long) Math.min(LONGEST_EXPECTED_NANOS, usual + (double) cost.bytes() * NANOS_PER_BYTE);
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
