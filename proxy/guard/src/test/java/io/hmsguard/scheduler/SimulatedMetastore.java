package io.hmsguard.scheduler;

import com.google.common.net.HostAndPort;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveMethods;
import io.hmsguard.testing.ManualClock;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Clients that loop through a scheduler, and a metastore whose cores are shared evenly between its calls. Time is simulated. */
final class SimulatedMetastore {
    private static final long STEP_NANOS = 1_000_000;
    private static final int STEPS_PER_TICK = 50;
    private static final HostAndPort ADDRESS = HostAndPort.fromParts("metastore", 9083);

    final ManualClock clock = new ManualClock();
    final UpstreamScheduler scheduler;
    final List<Looper> loopers = new ArrayList<>();
    long maxBytes = 64 << 20;
    long maxPartitions = 50_000;
    int cores;
    double speed = 1;

    /** The standard deviation of the logarithm of each call's work. */
    double noise = 0.3;

    int mostRunning;
    long mostBytes;

    private final Random random;

    SimulatedMetastore(int cores, long seed) {
        this.cores = cores;
        this.random = new Random(seed);
        this.scheduler = new UpstreamScheduler(() -> maxBytes, () -> maxPartitions, clock);
    }

    /** Some connections that each make one kind of call, again and again. */
    static final class Looper {
        final List<Double> millis = new ArrayList<>();
        int refused;
        int weight = 4;
        int pauseMillis;
        boolean observed;
        boolean usesCores = true;
        double leavesPerStep;
        boolean stopped;

        private final List<Conn> connections = new ArrayList<>();
        private final HiveMethod method;
        private final Cost cost;
        private final double workMillis;

        private Looper(String method, Cost cost, double workMillis) {
            this.method = HiveMethods.named(method);
            this.cost = cost;
            this.workMillis = workMillis;
        }

        @Override
        public String toString() {
            return connections.size() + " x " + method.name() + " of "
                    + connections.get(0).caller.user() + ", weight " + weight + ", " + cost;
        }

        double work() {
            return millis.size() * workMillis;
        }

        double median() {
            return millis.stream().sorted().toList().get(millis.size() / 2);
        }

        double worst() {
            return Collections.max(millis);
        }
    }

    private static final class Conn {
        Caller caller;
        Ticket ticket;
        long since;
        long nextAt;
        double workLeft;
    }

    /** A user that ends in "#" stands for another on each connection. */
    Looper loop(String user, int connections, String method, Cost cost, double workMillis) {
        Looper looper = new Looper(method, cost, workMillis);
        for (int i = 0; i < connections; i++) {
            Conn connection = new Conn();
            connection.caller = new Caller(user.replace("#", "" + i), InetAddress.getLoopbackAddress());
            looper.connections.add(connection);
        }
        loopers.add(looper);
        return looper;
    }

    void forgetResults() {
        loopers.forEach(looper -> looper.millis.clear());
        mostRunning = 0;
    }

    void run(int seconds) {
        for (int step = 0; step < seconds * 1000; step++) {
            long computing = 0;
            for (Looper looper : loopers) {
                for (Conn connection : looper.connections) {
                    submitIfDue(looper, connection);
                    computing += looper.usesCores && isRunning(connection) ? 1 : 0;
                }
            }
            mostRunning = Math.max(mostRunning, (int) scheduler.running());
            mostBytes = Math.max(mostBytes, scheduler.bytesInFlight());
            clock.advance(Duration.ofNanos(STEP_NANOS));
            double progress = speed * Math.min(1, (double) cores / Math.max(1, computing));
            loopers.forEach(looper -> looper.connections.forEach(
                    connection -> advance(looper, connection, looper.usesCores ? progress : 1)));
            if (step % STEPS_PER_TICK == 0) {
                scheduler.tick();
            }
        }
    }

    private static boolean isRunning(Conn connection) {
        return connection.ticket != null && connection.ticket.state == Ticket.TicketState.RUNNING;
    }

    private void submitIfDue(Looper looper, Conn connection) {
        if (connection.ticket == null && !looper.stopped && clock.read() >= connection.nextAt) {
            CallTerms terms =
                    new CallTerms(looper.weight, looper.observed, Duration.ofSeconds(60), (reason, from, to) -> {});
            connection.ticket =
                    scheduler.submit(new Demand(ADDRESS, connection.caller, terms, looper.method, looper.cost, false));
            connection.since = clock.read();
            connection.workLeft = looper.workMillis * Math.exp(noise * random.nextGaussian() - noise * noise / 2);
        }
    }

    private void advance(Looper looper, Conn connection, double progress) {
        if (connection.ticket == null) {
            return;
        }
        connection.workLeft -= isRunning(connection) && connection.ticket.startedAt < clock.read() ? progress : 0;
        if (connection.workLeft <= 0) {
            connection.ticket.finish(Math.max(1000, looper.cost.bytes()));
            looper.millis.add((clock.read() - connection.since) / 1e6);
        } else if (connection.ticket.state == Ticket.TicketState.REFUSED) {
            looper.refused++;
        } else if (looper.leavesPerStep == 0 || random.nextDouble() >= looper.leavesPerStep) {
            return;
        }
        connection.ticket.close();
        connection.ticket = null;
        connection.nextAt = clock.read() + looper.pauseMillis * STEP_NANOS;
    }
}
