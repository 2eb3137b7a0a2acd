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
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Caches the results of probes briefly, so that small tables and repeated refusals cost the metastore nothing.
 *
 * <p>Counts are cached for each session key, which is a user with its session settings. A filter hook may hide
 * partitions from one user, another may not read the table at all, and settings change what a filter matches. Users
 * share only a lower bound on the table's size.
 */
final class PartitionCountCache {
    static final Duration LIFETIME = Duration.ofSeconds(30);

    private static final int MAX_TABLES = 2000;
    private static final int MAX_COUNTS_PER_TABLE = 4096;
    private static final SelectionKey TABLE_SIZE_PROBE = SelectionKey.of("", Selector.ALL);

    private record CachedCount(Count count, long measuredAt) {}

    private record SelectionKey(String sessionKey, Class<?> kind, HashCode selector) {
        static SelectionKey of(String sessionKey, Selector selector) {
            return new SelectionKey(
                    sessionKey, selector.getClass(), Hashing.murmur3_128().hashBytes(selector.identity()));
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
        TableCounts cached = tables.getIfPresent(change.table());
        if (cached != null) {
            cached.widen(change.added(), change.dropped());
        }
    }

    void forget(String database) {
        tables.asMap().keySet().removeIf(table -> table.database().equals(database));
    }

    /** The cached counts and partition keys of one table. */
    final class TableCounts {
        private final Map<SelectionKey, CachedCount> counts = new LinkedHashMap<>();
        private final SharedProbes<SelectionKey> probeLocks = new SharedProbes<>();
        private @Nullable CachedCount size;
        private List<String> keys = List.of();
        private long writes;

        /** Returns a lower bound on the table's size, which any user's probe may have found. */
        synchronized Count size() {
            return fresh(size);
        }

        Count lookUp(String sessionKey, Selector selector) {
            SelectionKey key = SelectionKey.of(sessionKey, selector);
            synchronized (this) {
                return fresh(counts.get(key));
            }
        }

        SharedProbes.ProbeLock awaitSelectionProbe(String sessionKey, Selector selector, BooleanSupplier mayWait)
                throws InterruptedIOException {
            return probeLocks.await(SelectionKey.of(sessionKey, selector), mayWait);
        }

        /** Waits for a probe of the whole table that any user is running. */
        SharedProbes.ProbeLock awaitSizeProbe(BooleanSupplier mayWait) throws InterruptedIOException {
            return probeLocks.await(TABLE_SIZE_PROBE, mayWait);
        }

        /**
         * Copies the shared lower bound to this session's counts, with its original expiry. Check first that the user
         * may read the table.
         */
        synchronized Count adoptSize(String sessionKey) {
            if (size != null) {
                keep(SelectionKey.of(sessionKey, Selector.ALL), size);
            }
            return size();
        }

        /** Returns the number of writes so far. Read it before a probe, and pass it to {@link #remember}. */
        synchronized long version() {
            return writes;
        }

        /** Ignores the count if a write has ended since that version, because the probe may have run before the write. */
        void remember(long version, String sessionKey, Selector selector, Count count) {
            SelectionKey key = SelectionKey.of(sessionKey, selector);
            synchronized (this) {
                if (version != writes) {
                    return;
                }
                CachedCount entry = new CachedCount(count, ticker.read());
                if (selector instanceof Selector.All) {
                    size = new CachedCount(Count.atLeast(count.atLeast()), entry.measuredAt);
                }
                keep(key, entry);
            }
        }

        private synchronized void keep(SelectionKey key, CachedCount entry) {
            counts.remove(key);
            counts.put(key, entry);
            // Expired counts go too, so that memory follows the rate of probes.
            Iterator<CachedCount> oldestFirst = counts.values().iterator();
            while (oldestFirst.hasNext() && (isExpired(oldestFirst.next()) || counts.size() > MAX_COUNTS_PER_TABLE)) {
                oldestFirst.remove();
            }
        }

        /** Returns no keys until a probe has seen a partition's name. */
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
            counts.replaceAll((key, entry) -> new CachedCount(entry.count.after(added, dropped), entry.measuredAt));
            if (added == WriteCall.ANY && dropped == WriteCall.ANY) {
                keys = List.of();
            }
        }

        private Count fresh(@Nullable CachedCount entry) {
            return entry != null && !isExpired(entry) ? entry.count : Count.UNKNOWN;
        }

        private boolean isExpired(CachedCount entry) {
            return ticker.read() - entry.measuredAt >= LIFETIME.toNanos();
        }
    }
}
