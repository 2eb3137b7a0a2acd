package io.hmsguard.partition;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.relay.UpstreamConnector;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Looks up a table's keys and exact size for the dashboard, as often as that is cheap for the metastore. */
public final class TableInspector {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private static final Duration KEPT_AT_LEAST = Duration.ofSeconds(2);
    private static final Duration KEPT_AT_MOST = Duration.ofMinutes(1);

    /** A count is kept this many times as long as it took, so that an open page costs the metastore little. */
    private static final int KEPT_PER_COST = 20;

    /** A table's partition keys and count. The problem is empty if the metastore answered. */
    public record TableDescription(List<String> keys, long partitions, String problem, Duration age) {}

    private record LookUp(TableDescription description, long at, Duration keptFor) {}

    private final UpstreamConnector connector;
    private final Ticker ticker;
    private final LoadingCache<TableName, LookUp> descriptions;

    public TableInspector(UpstreamConnector connector, Ticker ticker) {
        this.connector = connector;
        this.ticker = ticker;
        this.descriptions = Caffeine.newBuilder()
                .maximumSize(100)
                .expireAfter(Expiry.writing((TableName name, LookUp result) -> result.keptFor))
                .ticker(ticker::read)
                .build(this::timedLookUp);
    }

    public TableDescription describe(TableName table) {
        LookUp result = descriptions.get(table);
        TableDescription found = result.description;
        return new TableDescription(
                found.keys, found.partitions, found.problem, Duration.ofNanos(ticker.read() - result.at));
    }

    private LookUp timedLookUp(TableName name) {
        long start = ticker.read();
        TableDescription description = lookUp(name);
        Duration keptFor = description.problem.isEmpty()
                ? Duration.ofNanos(ticker.read() - start).multipliedBy(KEPT_PER_COST)
                : Duration.ZERO;
        return new LookUp(description, start, Comparators.max(KEPT_AT_LEAST, Comparators.min(keptFor, KEPT_AT_MOST)));
    }

    private TableDescription lookUp(TableName name) {
        TableRef table = name.toRef();
        try {
            return connector.withOwnConnection(TIMEOUT, metastore -> {
                List<String> keys = new HiveTable(metastore.table(table))
                        .keys().stream()
                                .map(key -> key.name() + " " + key.type())
                                .toList();
                return new TableDescription(
                        keys, keys.isEmpty() ? 0 : metastore.countByFilter(table, ""), "", Duration.ZERO);
            });
        } catch (IOException e) {
            return new TableDescription(List.of(), 0, String.valueOf(e.getMessage()), Duration.ZERO);
        }
    }
}
