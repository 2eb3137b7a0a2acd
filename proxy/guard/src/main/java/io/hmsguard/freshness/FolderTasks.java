package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.TableName;
import io.hmsguard.warehouse.Location;
import java.util.stream.Stream;

/**
 * The tasks that scan a table's own folder, or its outside partitions on one server. Each server has its own tasks, so
 * that a server that is down holds up no other.
 */
final class FolderTasks {
    /** The server is {@link FolderPaths#INSIDE} for the table's own folder. */
    final String server;

    final RetryingTask poll;
    final RetryingTask sweep;
    final RetryingTask notices;
    final RetryingTask recheck;

    /** After the first sweep, a folder that is not stored must be new. */
    volatile boolean swept;

    /** This is true while a file with a visible name may still be open. */
    volatile boolean mayHaveOpenFiles = true;

    FolderTasks(TableName table, String server, boolean swept, Ticker ticker) {
        String subject = server.equals(FolderPaths.INSIDE) ? table.toString() : table + " on " + server;
        this.server = server;
        this.swept = swept;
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

    Stream<String> problems() {
        return Stream.of(poll, sweep, notices).map(RetryingTask::problem);
    }
}
