package io.hmsguard.freshness;

import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.util.List;

/** What a guard knows of the watched tables: at first hand if it is the watcher, and else from the one that is. */
interface WatcherView {
    /** Never blocks. */
    WatcherStatus status();

    /** Never blocks. */
    PendingWork backlog();

    /**
     * Where the tables are whose files are watched. It may wait a moment for those that hold the wanted paths.
     *
     * @throws IOException if none is known yet
     */
    TableRoots roots(List<Location> wanted) throws IOException;
}
