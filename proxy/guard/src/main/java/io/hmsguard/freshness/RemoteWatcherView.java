package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;

/** Follows the status that the watcher, which is another guard, stores. */
final class RemoteWatcherView implements WatcherView {
    private final Store store;
    private final InstantSource clock;
    private volatile WatcherStatus status = WatcherStatus.NONE;
    private volatile PendingWork backlog = PendingWork.EMPTY;
    private Map<TableName, Location> roots = Map.of();
    private volatile TableRoots arranged = new TableRoots(Map.of(), true);
    private long version;

    RemoteWatcherView(Store store, InstantSource clock) {
        this.store = store;
        this.clock = clock;
    }

    void refresh() throws StoreException {
        Map<TableName, Location> watched = readStatus();
        backlog =
                store.read(handle -> PendingWork.read(handle, clock.instant())).ofWatched(watched::containsKey);
    }

    private synchronized Map<TableName, Location> readStatus() throws StoreException {
        long newest = store.read(WatcherStatus.VERSION::read);
        if (newest != version) {
            status = store.read(WatcherStatus::read);
            roots = status.roots();
            arranged = new TableRoots(roots, true);
            version = newest;
        }
        return roots;
    }

    @Override
    public WatcherStatus status() {
        return status;
    }

    @Override
    public PendingWork backlog() {
        return backlog;
    }

    /** Reads the status again, since a roll that is wrongly ignored waits for the next sweep. */
    @Override
    public TableRoots roots(List<Location> wanted) throws IOException {
        readStatus();
        if (status.equals(WatcherStatus.NONE)
                || (status.tables().isEmpty() && !status.problem().isEmpty())) {
            throw new IOException("no guard has read the watched tables from the metastore yet");
        }
        return arranged;
    }
}
