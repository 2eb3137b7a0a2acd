package io.hmsguard.scheduler;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Cost;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The one place where calls wait for a metastore. A call starts when there is room for it in three things: the
 * metastore's {@linkplain MetastoreSeats seats}, the bytes that it may hold, and the partitions that all metastores may
 * load. While there is room, nothing waits.
 *
 * <p>Waiting calls start in the order of weighted fair queueing. Each caller has a virtual time, which its calls advance
 * by the metastore's time that they take. A call is placed by the virtual time at which it should end. So a caller that
 * has taken little goes before one with a long queue, however many connections that has, and no call waits for ever.
 *
 * <p>One lock guards it all, and nothing blocks under that lock. Time comes from the ticker, through calls and
 * {@link #tick}.
 */
public final class UpstreamScheduler {
    /** A call that took longer than expected delays its caller's next ones by at most this. */
    private static final long LARGEST_DEBT_NANOS = Duration.ofSeconds(1).toNanos();

    private static final double LARGEST_PART_OF_PARTITIONS = 0.5;
    private static final long PAUSE_STEP_NANOS = Duration.ofMillis(50).toNanos();

    private final Ticker ticker;
    private final LongSupplier maxBytes;
    private final Allowance partitions;
    private final Map<HostAndPort, MetastoreSeats> metastores = new HashMap<>();
    private final Map<Caller, CallerAccount> accounts = new HashMap<>();
    private final Map<String, LogMean> methodTimes = new HashMap<>();
    private final NavigableSet<Ticket> queue = new TreeSet<>(
            Comparator.<Ticket>comparingLong(ticket -> ticket.virtualEnd).thenComparingLong(ticket -> ticket.number));
    private final List<Lane> lanes = new CopyOnWriteArrayList<>();
    private long virtualTime;
    private long tickets;
    private int paused;

    /** The limits follow the live policy. */
    public UpstreamScheduler(LongSupplier maxBytes, LongSupplier maxPartitions, Ticker ticker) {
        this.ticker = ticker;
        this.maxBytes = maxBytes;
        this.partitions = new Allowance(maxPartitions, LARGEST_PART_OF_PARTITIONS);
    }

    /** Starts or queues the call, and returns at once. */
    public synchronized Ticket submit(Demand demand) {
        long now = ticker.read();
        CallerAccount account = account(demand.caller(), now);
        LogMean methodTime = methodTimes.computeIfAbsent(demand.methodName(), name -> new LogMean());
        Ticket ticket = new Ticket(this, demand, account, seats(demand.metastore(), now), methodTime, tickets++, now);
        if (ticket.neverWaits) {
            ticket.startedAt = now;
            account.callStarts(now);
            ticket.decide(Ticket.TicketState.RUNNING);
            return ticket;
        }
        ticket.virtualStart = Math.max(virtualTime, ticket.clock.end);
        ticket.virtualEnd = ticket.virtualStart + ticket.expectedNanos() / ticket.terms.weight();
        ticket.clock.end = ticket.virtualEnd;
        account.waiting++;
        queue.add(ticket);
        dispatch(now);
        return ticket;
    }

    /** Returns whether a call of this cost would start at once. */
    public synchronized boolean hasRoomFor(HostAndPort metastore, Cost cost) {
        MetastoreSeats seats = seats(metastore, ticker.read());
        return seats.hasFreeSeat() && seats.bytes.hasRoomFor(cost.bytes()) && partitions.hasRoomFor(cost.partitions());
    }

    /** Refuses calls that have waited too long, and starts those that time or a new policy lets in. Call it often. */
    public synchronized void tick() {
        long now = ticker.read();
        dispatch(now);
        for (Ticket ticket : List.copyOf(queue)) {
            if (!ticket.cost.patient()
                    && now - ticket.arrivedAt >= ticket.terms.maxWait().toNanos()) {
                leaveQueue(ticket);
                ticket.decide(Ticket.TicketState.REFUSED);
            }
        }
        accounts.values().removeIf(account -> account.isForgotten(now));
    }

    private void dispatch(long now) {
        boolean first = true;
        for (Iterator<Ticket> waiting = queue.iterator(); waiting.hasNext(); ) {
            Ticket ticket = waiting.next();
            WaitReason obstacle = obstacleTo(ticket, now);
            if (obstacle != null) {
                ticket.reason = obstacle;
            }
            if (obstacle == null || (ticket.terms.observed() && obstacle != WaitReason.PARTITIONS)) {
                waiting.remove();
                // A call that passes others on a spare seat does not move the clock for them.
                virtualTime = first ? Math.max(virtualTime, ticket.virtualStart) : virtualTime;
                start(ticket, now);
            } else {
                first &= obstacle != WaitReason.SEATS;
            }
        }
    }

    /** A rule of the partition limits may be enforced while the load is only observed, so partitions come first. */
    private @Nullable WaitReason obstacleTo(Ticket ticket, long now) {
        Cost cost = ticket.cost;
        if (cost.waitsForPartitions()
                && cost.partitions() > Cost.SMALL_PARTITIONS
                && !partitions.admits(ticket, cost.partitions())) {
            return WaitReason.PARTITIONS;
        } else if (cost.bytes() > Cost.SMALL_BYTES && !ticket.seats.bytes.admits(ticket, cost.bytes())) {
            return WaitReason.BYTES;
        }
        return ticket.seats.hasFreeSeat() || ticket.seats.hasSpareSeatFor(ticket, now) ? null : WaitReason.SEATS;
    }

    private void start(Ticket ticket, long now) {
        ticket.account.waiting--;
        ticket.account.callStarts(now);
        ticket.startedAt = now;
        ticket.startedQuick = ticket.seats.isQuick(ticket, now);
        ticket.startWindow = ticket.seats.limit.window();
        ticket.seats.seat(ticket);
        ticket.seatsAtStart = ticket.seats.taken();
        ticket.seats.bytes.take(ticket, ticket.cost.bytes());
        partitions.take(ticket, ticket.cost.partitions());
        ticket.decide(Ticket.TicketState.RUNNING);
    }

    /** Returns the time at which it ended. */
    synchronized long finish(Ticket ticket, long replyBytes) {
        long now = ticker.read();
        if (ticket.state == Ticket.TicketState.RUNNING && !ticket.neverWaits) {
            long nanos = now - ticket.startedAt;
            int taken = Math.max(ticket.seatsAtStart, ticket.seats.taken());
            ticket.seats.limit.record(ticket.startWindow, ticket.method, replyBytes, nanos, taken, now);
            ticket.took(nanos);
        }
        close(ticket, now);
        return now;
    }

    synchronized void timedOut(Ticket ticket) {
        ticket.seats.limit.timedOut();
    }

    synchronized void close(Ticket ticket) {
        close(ticket, ticker.read());
    }

    private void close(Ticket ticket, long now) {
        if (ticket.state == Ticket.TicketState.WAITING) {
            leaveQueue(ticket);
        } else if (ticket.state == Ticket.TicketState.RUNNING) {
            ticket.account.callEnds(now);
            if (!ticket.neverWaits) {
                ticket.seats.free(ticket);
                release(ticket);
                charge(ticket, now - ticket.startedAt);
            }
        }
        ticket.decide(Ticket.TicketState.CLOSED);
        dispatch(now);
    }

    private void leaveQueue(Ticket ticket) {
        queue.remove(ticket);
        ticket.account.waiting--;
        release(ticket);
        charge(ticket, 0);
    }

    private void release(Ticket ticket) {
        ticket.seats.bytes.release(ticket);
        partitions.release(ticket);
    }

    /** Replaces the time that was expected with the time that the call took. */
    private static void charge(Ticket ticket, long nanos) {
        long expected = ticket.virtualEnd - ticket.virtualStart;
        ticket.clock.end += Math.min(nanos, LARGEST_DEBT_NANOS) / ticket.terms.weight() - expected;
    }

    /** Holds a caller's call back until the ticker reads that time, and counts it as waiting. */
    public void pause(Caller caller, long until, BooleanSupplier clientHasLeft) throws IOException {
        PauseStep step = () -> {
            TimeUnit.NANOSECONDS.sleep(Math.min(until - ticker.read(), PAUSE_STEP_NANOS));
            return until - ticker.read() <= 0;
        };
        pause(caller, step, clientHasLeft);
    }

    /** Holds a caller's call back until another has ended, and counts it as waiting. */
    public void pause(Caller caller, CountDownLatch other, BooleanSupplier clientHasLeft) throws IOException {
        pause(caller, () -> other.await(Ticket.RECHECK_MILLIS, TimeUnit.MILLISECONDS), clientHasLeft);
    }

    private interface PauseStep {
        /** Waits briefly, and returns whether the pause is over. */
        boolean await() throws InterruptedException;
    }

    private void pause(Caller caller, PauseStep step, BooleanSupplier clientHasLeft) throws IOException {
        countPaused(caller, 1);
        try {
            while (!step.await()) {
                if (clientHasLeft.getAsBoolean()) {
                    throw new EOFException("the client has left");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the guard is stopping");
        } finally {
            countPaused(caller, -1);
        }
    }

    private synchronized void countPaused(Caller caller, int change) {
        account(caller, ticker.read()).waiting += change;
        paused += change;
    }

    private CallerAccount account(Caller caller, long now) {
        Caller key = caller.groups().isEmpty() ? caller : caller.inGroups(Set.of());
        return accounts.computeIfAbsent(key, unknown -> new CallerAccount(key, now));
    }

    private MetastoreSeats seats(HostAndPort metastore, long now) {
        return metastores.computeIfAbsent(metastore, unknown -> new MetastoreSeats(maxBytes, now));
    }

    /** Returns the callers of the last half minute, heaviest first. */
    public synchronized List<CallerLoad> callers() {
        long now = ticker.read();
        double all = accounts.values().stream()
                .mapToDouble(account -> account.busyNanos(now))
                .sum();
        return accounts.values().stream()
                .map(account -> account.load(all, now))
                .sorted(Comparator.comparingDouble(CallerLoad::share)
                        .thenComparingInt(CallerLoad::running)
                        .thenComparingDouble(CallerLoad::callsPerSecond)
                        .reversed())
                .toList();
    }

    /** Returns a lane whose waiting calls count with the scheduler's. */
    public Lane addLane(long capacity) {
        Lane lane = new Lane(capacity);
        lanes.add(lane);
        return lane;
    }

    public int waiting() {
        int inLanes = lanes.stream().mapToInt(Lane::waiting).sum();
        synchronized (this) {
            return inLanes + queue.size() + paused;
        }
    }

    public synchronized long running() {
        return sum(MetastoreSeats::running);
    }

    /** Returns how many quick calls may run at once, on all the metastores that have been used. */
    public synchronized long seats() {
        return sum(seats -> seats.limit.limit());
    }

    public synchronized long bytesInFlight() {
        return sum(seats -> seats.bytes.used());
    }

    public synchronized long partitionsInFlight() {
        return partitions.used();
    }

    private long sum(ToLongFunction<MetastoreSeats> figure) {
        return metastores.values().stream().mapToLong(figure).sum();
    }
}
