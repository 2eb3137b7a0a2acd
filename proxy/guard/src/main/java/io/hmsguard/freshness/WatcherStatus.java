package io.hmsguard.freshness;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.hmsguard.metastore.TableName;
import io.hmsguard.store.ChangeCounter;
import io.hmsguard.warehouse.Location;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * What only the watcher knows. It is stored for the other guards, so that any of them can take a roll or draw the
 * dashboard.
 *
 * @param guard the watcher's host and port
 * @param problem why the tables cannot be read from the metastore; empty if they can
 */
record WatcherStatus(String guard, String problem, List<TableSummary> tables) {
    static final WatcherStatus NONE = new WatcherStatus("", "", List.of());
    static final ChangeCounter VERSION = new ChangeCounter("bulletin");

    /**
     * One table's status.
     *
     * @param root empty if its files are not watched
     * @param checked false until the watcher has read the table and compared its folders with its partitions
     */
    record TableSummary(
            TableName name,
            String rule,
            String watch,
            String root,
            List<String> problems,
            List<FileFindings.FileFinding> findings,
            int findingCount,
            boolean checked,
            @Nullable StatementInFlight inFlight) {}

    /** Only a fleet loads this class. Unknown fields are ignored, since versions may mix during an upgrade. */
    private static final class StatusJson {
        static final JsonMapper MAPPER = JsonMapper.builder()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .build();
    }

    Map<TableName, Location> roots() {
        Map<TableName, Location> roots = new HashMap<>();
        for (TableSummary table : tables) {
            if (!table.root.isEmpty()) {
                Location.parse(table.root).ifPresent(root -> roots.put(table.name, root));
            }
        }
        return roots;
    }

    void store(Handle handle) {
        try {
            handle.execute("DELETE FROM bulletin");
            handle.execute("INSERT INTO bulletin VALUES (?)", StatusJson.MAPPER.writeValueAsString(this));
            VERSION.advance(handle);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static WatcherStatus read(Handle handle) {
        String json = handle.select("SELECT content FROM bulletin")
                .mapTo(String.class)
                .findOne()
                .orElse(null);
        try {
            return json == null ? NONE : StatusJson.MAPPER.readValue(json, WatcherStatus.class);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
