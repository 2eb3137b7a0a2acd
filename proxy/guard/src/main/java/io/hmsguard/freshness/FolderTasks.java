package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import io.hmsguard.metastore.TableName;
import io.hmsguard.warehouse.Location;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The tasks that scan a table's own folder, or its outside partitions on one server. Each server has its own tasks, so
 * that a server that is down holds up no other.
 */
final class FolderTasks {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(5);
    private static final Duration STORE_POLL_INTERVAL = Duration.ofSeconds(10);
    private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(10);
    private static final Duration LONGEST_SWEEP_INTERVAL = Duration.ofDays(1);

    /** The server is {@link FolderPaths#INSIDE} for the table's own folder. */
    final String server;

    final RetryingTask poll;
    final RetryingTask sweep;
    final RetryingTask notices;
    final RetryingTask recheck;
    final ObjectStorePolls storePolls;

    /** This is how many requests the last sweep needed to list everything. */
    volatile long sweepRequests;

    /** The same for the last look at the folders that have been reported. */
    volatile long recheckRequests;

    /** After the first sweep, a folder that is not stored must be new. */
    volatile boolean swept;

    /** This is true while a file with a visible name may still be open. */
    volatile boolean mayHaveOpenFiles = true;

    FolderTasks(TableName table, String server, boolean swept, Ticker ticker) {
        String subject = server.equals(FolderPaths.INSIDE) ? table.toString() : table + " on " + server;
        this.server = server;
        this.swept = swept;
        this.storePolls = new ObjectStorePolls(table, server);
        this.poll = new RetryingTask("Polling " + subject, ticker);
        this.sweep = new RetryingTask("Sweeping " + subject, ticker);
        this.recheck = new RetryingTask("Looking again at reported files of " + subject, ticker);
        this.notices = new RetryingTask("Looking at rolls of " + subject, ticker);
    }

    boolean isInside() {
        return server.equals(FolderPaths.INSIDE);
    }

    /** Returns the table's location, or the root folder of the server. */
    Location top(Location root) {
        return isInside() ? root : Location.parse(server + "/").orElseThrow();
    }

    static Duration pollInterval(FreshnessPolicy.Rule rule, Location top) {
        return Objects.requireNonNullElse(
                rule.pollInterval(), top.isObjectStore() ? STORE_POLL_INTERVAL : POLL_INTERVAL);
    }

    /** By default, a larger table in a store is swept less often, so that its sweeps cost at most a request a poll. */
    Duration sweepInterval(FreshnessPolicy.Rule rule, Location top) {
        Duration affordable = STORE_POLL_INTERVAL.multipliedBy(top.isObjectStore() ? sweepRequests : 0);
        return Objects.requireNonNullElse(
                rule.sweepInterval(),
                Comparators.min(Comparators.max(SWEEP_INTERVAL, affordable), LONGEST_SWEEP_INTERVAL));
    }

    /** A server that is down fails every task for the same reason, which is given once. */
    Stream<String> problems() {
        Set<String> reasons = new HashSet<>();
        return Stream.of(poll, sweep, notices)
                .filter(task -> reasons.add(task.reason()))
                .map(RetryingTask::problem);
    }
}
