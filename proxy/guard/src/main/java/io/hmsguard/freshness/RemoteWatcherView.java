package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import io.hmsguard.store.StoreException;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Follows the bulletins of the guard that is the watcher. */
final class RemoteWatcherView implements WatcherView {
    private final Context context;
    private volatile WatcherStatus bulletin = WatcherStatus.NONE;
    private volatile PendingWork backlog = PendingWork.EMPTY;
    private Map<TableName, Location> roots = Map.of();
    private volatile TableRoots arranged = new TableRoots(Map.of(), true);
    private long edition;

    RemoteWatcherView(Context context) {
        this.context = context;
    }

    void look() throws StoreException {
        Map<TableName, Location> watched = readBulletin();
        backlog = context.store()
                .read(handle -> PendingWork.read(handle, context.clock().instant()))
                .ofWatched(watched::containsKey);
    }

    private synchronized Map<TableName, Location> readBulletin() throws StoreException {
        long newest = context.store().read(WatcherStatus.EDITIONS::read);
        if (newest != edition) {
            bulletin = context.store().read(WatcherStatus::read);
            roots = bulletin.roots();
            arranged = new TableRoots(roots, true);
            edition = newest;
        }
        return roots;
    }

    @Override
    public WatcherStatus bulletin() {
        return bulletin;
    }

    @Override
    public PendingWork backlog() {
        return backlog;
    }

    /** Read again, since a roll that is ignored waits for the next sweep. */
    @Override
    public TableRoots roots(List<Location> wanted) throws IOException {
        readBulletin();
        if (bulletin.equals(WatcherStatus.NONE)) {
            throw new IOException("no guard has read the watched tables from the metastore yet");
        }
        return arranged;
    }
}
