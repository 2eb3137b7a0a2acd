package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.config.Location;
import io.hmsguard.metastore.TableName;
import java.util.stream.Stream;

/**
 * The jobs that look at a table's own folder, or at its partitions outside on one server. Each server has its own, so
 * that one that is down holds up no other.
 */
final class FolderJobs {
    /** Or {@link FolderPaths#INSIDE}. */
    final String server;

    final Job poll;
    final Job sweep;
    final Job notices;

    /** Whether a folder that is not stored has come since the guard looked. */
    volatile boolean swept;

    /** Whether a file with a visible name may still be open. */
    volatile boolean mayHaveOpenFiles = true;

    FolderJobs(TableName table, String server, boolean swept, Ticker ticker) {
        String subject = server.equals(FolderPaths.INSIDE) ? table.toString() : table + " on " + server;
        this.server = server;
        this.swept = swept;
        this.poll = new Job("Polling " + subject, ticker);
        this.sweep = new Job("Sweeping " + subject, ticker);
        this.notices = new Job("Looking at rolls of " + subject, ticker);
    }

    boolean isInside() {
        return server.equals(FolderPaths.INSIDE);
    }

    /** The table's location, or the top of the server. */
    Location top(Location root) {
        return isInside() ? root : Location.parse(server + "/").orElseThrow();
    }

    Stream<String> problems() {
        return Stream.of(poll, sweep, notices).map(Job::problem);
    }
}
