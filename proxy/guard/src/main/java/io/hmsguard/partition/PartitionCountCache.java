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
    private static final Question ANYONES_SIZE = Question.of("", Selector.ALL);

    private record Fact(Count count, long measuredAt) {}

    private record Question(String viewpoint, Class<?> kind, HashCode selector) {
        static Question of(String viewpoint, Selector selector) {
            return new Question(
                    viewpoint, selector.getClass(), Hashing.murmur3_128().hashBytes(selector.identity()));
        }
    }

    private final Ticker ticker;
    private final Cache<TableName, Facts> tables;

    PartitionCountCache(Ticker ticker) {
        this.ticker = ticker;
        this.tables = Caffeine.newBuilder()
                .maximumSize(MAX_TABLES)
                .expireAfterAccess(LIFETIME.multipliedBy(2))
                .ticker(ticker::read)
                .executor(Runnable::run)
                .build();
    }

    Facts of(TableName table) {
        return tables.get(table, name -> new Facts());
    }

    void apply(WriteCall.CountChange change) {
        Facts facts = tables.getIfPresent(change.table());
        if (facts != null) {
            facts.widen(change.added(), change.dropped());
        }
    }

    void forget(String database) {
        tables.asMap().keySet().removeIf(table -> table.database().equals(database));
    }

    /** What is known of one table. */
    final class Facts {
        private final Map<Question, Fact> counts = new LinkedHashMap<>();
        private final SharedProbes<Question> turns = new SharedProbes<>();
        private @Nullable Fact size;
        private List<String> keys = List.of();
        private long writes;

        /** A lower bound, from any viewpoint. */
        synchronized Count size() {
            return fresh(size);
        }

        Count recall(String viewpoint, Selector selector) {
            Question question = Question.of(viewpoint, selector);
            synchronized (this) {
                return fresh(counts.get(question));
            }
        }

        SharedProbes.Turn awaitTurn(String viewpoint, Selector selector, BooleanSupplier patient)
                throws InterruptedIOException {
            return turns.await(Question.of(viewpoint, selector), patient);
        }

        /** Waits for a probe of the whole table, from any viewpoint. */
        SharedProbes.Turn awaitSizeProbe(BooleanSupplier patient) throws InterruptedIOException {
            return turns.await(ANYONES_SIZE, patient);
        }

        /** Makes the shared size this viewpoint's own count. It keeps its age. */
        synchronized Count adoptSize(String viewpoint) {
            if (size != null) {
                keep(Question.of(viewpoint, Selector.ALL), size);
            }
            return size();
        }

        /** Take it before a probe, and hand it to {@link #remember}. */
        synchronized long version() {
            return writes;
        }

        /** Ignored if a write has ended since that version, because the probe may have run before it. */
        void remember(long version, String viewpoint, Selector selector, Count count) {
            Question question = Question.of(viewpoint, selector);
            synchronized (this) {
                if (version != writes) {
                    return;
                }
                Fact fact = new Fact(count, ticker.read());
                if (selector instanceof Selector.All) {
                    size = new Fact(Count.atLeast(count.atLeast()), fact.measuredAt);
                }
                keep(question, fact);
            }
        }

        private synchronized void keep(Question question, Fact fact) {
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
                size = new Fact(size.count.after(added, dropped), size.measuredAt);
            }
            counts.replaceAll((question, fact) -> new Fact(fact.count.after(added, dropped), fact.measuredAt));
            if (added == WriteCall.ANY && dropped == WriteCall.ANY) {
                keys = List.of();
            }
        }

        private Count fresh(@Nullable Fact fact) {
            return fact != null && ticker.read() - fact.measuredAt < LIFETIME.toNanos() ? fact.count : Count.UNKNOWN;
        }
    }
}
