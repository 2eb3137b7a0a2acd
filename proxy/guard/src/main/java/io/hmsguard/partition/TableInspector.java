package io.hmsguard.partition;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.base.Ticker;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.relay.UpstreamConnector;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Looks up a table's keys and exact size for the dashboard, at most once a minute. */
public final class TableInspector {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** A table's partition keys and count. The problem is empty if the metastore answered. */
    public record TableDescription(List<String> keys, long partitions, String problem) {}

    private final UpstreamConnector connector;
    private final LoadingCache<TableName, TableDescription> descriptions;

    public TableInspector(UpstreamConnector connector, Ticker ticker) {
        this.connector = connector;
        this.descriptions = Caffeine.newBuilder()
                .maximumSize(100)
                .expireAfterWrite(Duration.ofMinutes(1))
                .ticker(ticker::read)
                .build(this::lookUp);
    }

    public TableDescription describe(TableName table) {
        return descriptions.get(table);
    }

    private TableDescription lookUp(TableName name) {
        TableRef table = name.toRef();
        try {
            return connector.withOwnConnection(TIMEOUT, metastore -> {
                List<String> keys = new HiveTable(metastore.table(table))
                        .keys().stream()
                                .map(key -> key.name() + " " + key.type())
                                .toList();
                return new TableDescription(keys, keys.isEmpty() ? 0 : metastore.countByFilter(table, ""), "");
            });
        } catch (IOException e) {
            return new TableDescription(List.of(), 0, String.valueOf(e.getMessage()));
        }
    }
}
