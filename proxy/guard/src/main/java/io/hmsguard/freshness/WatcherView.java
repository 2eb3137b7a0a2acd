package io.hmsguard.freshness;

import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.util.List;

/** What a guard knows of the watched tables, as the watcher or from the watcher. Only {@link #roots} may block. */
interface WatcherView {
    WatcherStatus status();

    PendingWork backlog();

    /**
     * Returns the locations of the watched tables, and may wait a moment for those that hold the wanted paths.
     *
     * @throws IOException if no location is known yet
     */
    TableRoots roots(List<Location> wanted) throws IOException;
}
