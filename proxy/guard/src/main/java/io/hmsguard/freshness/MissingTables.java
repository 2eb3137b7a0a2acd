package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableListing;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * Decides whether a table that the metastore does not find has been dropped. Since that can be wrong, what is stored of
 * a dropped table is kept for a day, and one that comes back catches up.
 */
final class MissingTables {
    /** An empty listing is not believed until it has lasted this long. */
    static final Duration DOUBTED_FOR = Duration.ofSeconds(15);

    private static final Duration KEPT_FOR = Duration.ofDays(1);

    private final RefreshQueue queue;
    private final ThrottledLog log;
    private final InstantSource clock;
    private final Ticker ticker;
    private final Map<TableName, Long> doubtedSince = new HashMap<>();

    MissingTables(RefreshQueue queue, ThrottledLog log, InstantSource clock, Ticker ticker) {
        this.queue = queue;
        this.log = log;
        this.clock = clock;
        this.ticker = ticker;
    }

    /** Returns the missing tables that are worth asking for again at once. */
    List<TableName> doubted() {
        return doubtedSince.keySet().stream().filter(this::isDoubted).toList();
    }

    private boolean isDoubted(TableName name) {
        long now = ticker.read();
        return now - doubtedSince.computeIfAbsent(name, none -> now) < DOUBTED_FOR.toNanos();
    }

    /** Decides for a table that was not found. A write that has just passed through a guard may well be its drop. */
    boolean isDropped(TableName name, TableListing listing, boolean knownWrite) throws IOException {
        boolean doubted = isDoubted(name);
        boolean dropped;
        try {
            dropped = switch (listing.presenceOf(name)) {
                case ABSENT -> true;
                case EMPTY_DATABASE -> knownWrite || !doubted;
                case LISTED -> false;
            };
        } catch (MetastoreError e) {
            dropped = false;
        }
        if (dropped) {
            doubtedSince.remove(name);
        } else if (!doubted) {
            log.warn("The metastore does not find " + name + ", but its listings do not show it as dropped");
        }
        return dropped;
    }

    void noteFound(TableName name) {
        doubtedSince.remove(name);
    }

    void storeDropped(Handle handle, TableName name, boolean knownWrite) {
        if (WatchedTableRows.find(handle, name).isPresent()
                && WatchedTableRows.markDropped(handle, name, clock.instant())) {
            tellImpala(handle, name, knownWrite);
        }
    }

    void storeFound(Handle handle, TableName name, boolean knownWrite) {
        if (WatchedTableRows.unmarkDropped(handle, name)) {
            tellImpala(handle, name, knownWrite);
        }
    }

    private void tellImpala(Handle handle, TableName name, boolean knownWrite) {
        if (!knownWrite) {
            queue.add(handle, Effect.on(name, Effect.Kind.EXISTENCE), RefreshCause.METASTORE);
        }
    }

    void forgetOld(Handle handle) {
        WatchedTableRows.droppedBefore(handle, clock.instant().minus(KEPT_FOR))
                .forEach(name -> WatchedTableRows.remove(handle, name));
    }
}
