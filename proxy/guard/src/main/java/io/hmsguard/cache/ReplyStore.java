package io.hmsguard.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import io.hmsguard.metastore.TableName;
import io.hmsguard.wire.MemoryBudget;
import io.hmsguard.wire.Message;
import java.time.Duration;
import java.util.Optional;

/** The cached replies, within their share of the memory budget, and what is known of their tables and databases. */
final class ReplyStore {
    /** This allows for the objects around an entry's bytes. */
    private static final int ENTRY_BYTES = 400;

    private static final int MAX_TRAITS = 50_000;

    /**
     * A value, with the change stamp and the time from before it was asked for.
     *
     * @param fetchNanos how long the metastore took
     */
    record Stamped<T>(T value, CacheScope scope, long stamp, long askedAt, long fetchNanos) {}

    private final ChangeStamps stamps;
    private final Ticker ticker;
    private final MemoryBudget.CacheShare memory;
    private final Cache<ReadKey, Stamped<Message>> replies;
    private final Cache<TableName, Stamped<TableTraits>> traits = Caffeine.newBuilder()
            .maximumSize(MAX_TRAITS)
            .executor(Runnable::run)
            .build();

    ReplyStore(ChangeStamps stamps, MemoryBudget budget, Ticker ticker) {
        this.stamps = stamps;
        this.ticker = ticker;
        this.memory = budget.addCache(6, Long.MAX_VALUE);
        this.replies = Caffeine.newBuilder()
                .maximumWeight(memory.ceiling())
                .<ReadKey, Stamped<Message>>weigher((key, entry) -> ENTRY_BYTES
                        + key.arguments().capacity()
                        + entry.value.bytes().capacity())
                .executor(Runnable::run)
                .build();
    }

    /** A larger reply would push out many others, and streams past. */
    long largestReply() {
        return memory.ceiling() / 8;
    }

    boolean isGood(Stamped<?> entry, Duration maxAge) {
        return ticker.read() - entry.askedAt < maxAge.toNanos() && stamps.isUnchangedSince(entry.stamp, entry.scope);
    }

    Optional<Stamped<Message>> reply(ReadKey key, Duration maxAge) {
        return Optional.ofNullable(replies.getIfPresent(key)).filter(entry -> isGood(entry, maxAge));
    }

    void put(ReadKey key, Stamped<Message> entry) {
        replies.put(key.compact(), entry);
    }

    /** A database's traits are under the name of its table "*". They reveal nothing, so all callers share them. */
    Optional<TableTraits> traits(TableName name, Duration maxAge) {
        return Optional.ofNullable(traits.getIfPresent(name))
                .filter(entry -> isGood(entry, maxAge))
                .map(Stamped::value);
    }

    void putTraits(TableName name, Stamped<TableTraits> entry) {
        traits.put(name, entry);
    }

    long bytes() {
        return replies.policy().eviction().orElseThrow().weightedSize().orElseThrow();
    }

    /** Frees the replies that can no longer be served. */
    void dropStale(Duration longestMaxAge) {
        replies.asMap().values().removeIf(entry -> !isGood(entry, longestMaxAge));
    }

    void fitBudget() {
        replies.policy().eviction().orElseThrow().setMaximum(memory.limitWhenHolding(bytes()));
    }
}
