package io.hmsguard.partition;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.WriteCall;
import java.time.Duration;
import java.util.Objects;

/** The expressions that returned too many partitions, on a metastore that cannot count one beforehand. */
final class ExpressionSizes {
    /** Partitions may be dropped without the guard's knowledge, so a refused expression runs again after this time. */
    static final Duration LIFETIME = Duration.ofDays(1);

    private static final int MAX_EXPRESSIONS = 2000;

    private record ExpressionKey(TableName table, HashCode expression) {
        static ExpressionKey of(Selection selection) {
            return new ExpressionKey(
                    selection.table().name(),
                    Hashing.murmur3_128().hashBytes(selection.selector().identity()));
        }
    }

    private final Cache<ExpressionKey, Count> sizes;

    ExpressionSizes(Ticker ticker) {
        this.sizes = Caffeine.newBuilder()
                .maximumSize(MAX_EXPRESSIONS)
                .expireAfterWrite(LIFETIME)
                .ticker(ticker::read)
                .executor(Runnable::run)
                .build();
    }

    void remember(Selection selection, long rows) {
        sizes.put(ExpressionKey.of(selection), Count.atLeast(rows));
    }

    Count lookUp(Selection selection) {
        return Objects.requireNonNullElse(sizes.getIfPresent(ExpressionKey.of(selection)), Count.UNKNOWN);
    }

    void apply(WriteCall.CountChange change) {
        if (change.dropped() > 0) {
            sizes.asMap().keySet().stream()
                    .filter(key -> key.table.equals(change.table()))
                    .toList()
                    .forEach(key ->
                            sizes.asMap().computeIfPresent(key, (same, size) -> size.after(0, change.dropped())));
        }
    }

    void forget(String database) {
        sizes.asMap().keySet().removeIf(key -> key.table.database().equals(database));
    }
}
