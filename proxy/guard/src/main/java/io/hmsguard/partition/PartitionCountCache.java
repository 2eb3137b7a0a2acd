package io.hmsguard.partition;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.WriteCall;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A short memory of what probes found, so that a small table pays no probe and a repeated refusal costs nothing.
 *
 * <p>Each count belongs to one viewpoint, which is a user with its session settings: a filter hook may hide partitions
 * from one user, another may not read the table at all, and settings change what a filter matches. Callers share only
 * that a table is at least so large.
 */
final class PartitionCountCache {
    static final Duration LIFETIME = Duration.ofSeconds(30);

    private static final int MAX_TABLES = 2000;
    private static final int MAX_COUNTS_PER_TABLE = 32;
    private static final SelectionKey ANYONES_SIZE = SelectionKey.of("", Selector.ALL);

    private record CachedCount(Count count, long measuredAt) {}

    private record SelectionKey(String viewpoint, Class<?> kind, HashCode selector) {
        static SelectionKey of(String viewpoint, Selector selector) {
            return new SelectionKey(
                    viewpoint, selector.getClass(), Hashing.murmur3_128().hashBytes(selector.identity()));
        }
    }

    private final Ticker ticker;
    private final Cache<TableName, TableCounts> tables;

    PartitionCountCache(Ticker ticker) {
        this.ticker = ticker;
        this.tables = Caffeine.newBuilder()
                .maximumSize(MAX_TABLES)
                .expireAfterAccess(LIFETIME.multipliedBy(2))
                .ticker(ticker::read)
                .executor(Runnable::run)
                .build();
    }

    TableCounts of(TableName table) {
        return tables.get(table, name -> new TableCounts());
    }

    void apply(WriteCall.CountChange change) {
        TableCounts facts = tables.getIfPresent(change.table());
        if (facts != null) {
            facts.widen(change.added(), change.dropped());
        }
    }

    void forget(String database) {
        tables.asMap().keySet().removeIf(table -> table.database().equals(database));
    }

    /** What is known of one table. */
    final class TableCounts {
        private final Map<SelectionKey, CachedCount> counts = new LinkedHashMap<>();
        private final SharedProbes<SelectionKey> turns = new SharedProbes<>();
        private @Nullable CachedCount size;
        private List<String> keys = List.of();
        private long writes;

        /** A lower bound, from any viewpoint. */
        synchronized Count size() {
            return fresh(size);
        }

        Count recall(String viewpoint, Selector selector) {
            SelectionKey question = SelectionKey.of(viewpoint, selector);
            synchronized (this) {
                return fresh(counts.get(question));
            }
        }

        SharedProbes.ProbeLock awaitTurn(String viewpoint, Selector selector, BooleanSupplier patient)
                throws InterruptedIOException {
            return turns.await(SelectionKey.of(viewpoint, selector), patient);
        }

        /** Waits for a probe of the whole table, from any viewpoint. */
        SharedProbes.ProbeLock awaitSizeProbe(BooleanSupplier patient) throws InterruptedIOException {
            return turns.await(ANYONES_SIZE, patient);
        }

        /** Makes the shared size this viewpoint's own count. It keeps its age. */
        synchronized Count adoptSize(String viewpoint) {
            if (size != null) {
                keep(SelectionKey.of(viewpoint, Selector.ALL), size);
            }
            return size();
        }

        /** Take it before a probe, and hand it to {@link #remember}. */
        synchronized long version() {
            return writes;
        }

        /** Ignored if a write has ended since that version, because the probe may have run before it. */
        void remember(long version, String viewpoint, Selector selector, Count count) {
            SelectionKey question = SelectionKey.of(viewpoint, selector);
            synchronized (this) {
                if (version != writes) {
                    return;
                }
                CachedCount fact = new CachedCount(count, ticker.read());
                if (selector instanceof Selector.All) {
                    size = new CachedCount(Count.atLeast(count.atLeast()), fact.measuredAt);
                }
                keep(question, fact);
            }
        }

        private synchronized void keep(SelectionKey question, CachedCount fact) {
            counts.remove(question);
            counts.put(question, fact);
            if (counts.size() > MAX_COUNTS_PER_TABLE) {
                counts.remove(counts.keySet().iterator().next());
            }
        }

        /** Empty if no probe has seen a partition's name yet. */
        synchronized List<String> keys() {
            return keys;
        }

        synchronized void setKeys(List<String> keys) {
            this.keys = keys;
        }

        private synchronized void widen(long added, long dropped) {
            writes++;
            if (size != null) {
                size = new CachedCount(size.count.after(added, dropped), size.measuredAt);
            }
            counts.replaceAll((question, fact) -> new CachedCount(fact.count.after(added, dropped), fact.measuredAt));
            if (added == WriteCall.ANY && dropped == WriteCall.ANY) {
                keys = List.of();
            }
        }

        private Count fresh(@Nullable CachedCount fact) {
            return fact != null && ticker.read() - fact.measuredAt < LIFETIME.toNanos() ? fact.count : Count.UNKNOWN;
        }
    }
}
