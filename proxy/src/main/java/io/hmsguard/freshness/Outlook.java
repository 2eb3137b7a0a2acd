package io.hmsguard.freshness;

import io.hmsguard.config.Location;
import io.hmsguard.metastore.TableName;
import java.io.IOException;
import java.util.Map;

/** What a guard knows of the watched tables: at first hand if it is the watcher, and else from the one that is. */
interface Outlook {
    /** Never blocks. */
    Bulletin bulletin();

    /** Never blocks. */
    Backlog backlog();

    /**
     * Where the tables are whose files are watched. It may wait a moment.
     *
     * @throws IOException if that is not known yet
     */
    Map<TableName, Location> roots() throws IOException;
}
