package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** Tables written through other guards, on their way to the watcher. One that is lost is found by its next listing. */
final class WrittenTables {
    private WrittenTables() {}

    static void add(Handle handle, TableName table, Instant writtenAt) {
        handle.execute(
                "INSERT INTO written_tables VALUES (?, ?) ON CONFLICT DO NOTHING",
                table.toString(),
                writtenAt.toEpochMilli());
    }

    /** Reads before it writes, since there are seldom any rows and a write makes all guards' writers wait. */
    static Map<TableName, Instant> take(Store store) throws StoreException {
        return store.read(WrittenTables::all).isEmpty()
                ? Map.of()
                : store.update(handle -> {
                    Map<TableName, Instant> taken = all(handle);
                    handle.execute("DELETE FROM written_tables");
                    return taken;
                });
    }

    private static Map<TableName, Instant> all(Handle handle) {
        return handle.select("SELECT table_name, written_at FROM written_tables")
                .map((row, context) ->
                        Map.entry(TableName.fromText(row.getString(1)), Instant.ofEpochMilli(row.getLong(2))))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
