package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.TableName;
import io.hmsguard.warehouse.Location;
import java.util.stream.Stream;

/**
 * The jobs that look at a table's own folder, or at its partitions outside on one server. Each server has its own, so
 * that one that is down holds up no other.
 */
final class FolderTasks {
    /** Or {@link FolderPaths#INSIDE}. */
    final String server;

    final RetryingTask poll;
    final RetryingTask sweep;
    final RetryingTask notices;

    /** Whether a folder that is not stored has come since the guard looked. */
    volatile boolean swept;

    /** Whether a file with a visible name may still be open. */
    volatile boolean mayHaveOpenFiles = true;

    FolderTasks(TableName table, String server, boolean swept, Ticker ticker) {
        String subject = server.equals(FolderPaths.INSIDE) ? table.toString() : table + " on " + server;
        this.server = server;
        this.swept = swept;
        this.poll = new RetryingTask("Polling " + subject, ticker);
        this.sweep = new RetryingTask("Sweeping " + subject, ticker);
        this.notices = new RetryingTask("Looking at rolls of " + subject, ticker);
    }

    boolean isInside() {
        return server.equals(FolderPaths.INSIDE);
    }

    /** The table's location, or the top of the server. */
    Location top(Location root) {
        return isInside() ? root : Location.parse(server + "/").orElseThrow();
    }

    Stream<String> problems() {
        return Stream.of(poll, sweep, notices).map(RetryingTask::problem);
    }
}
