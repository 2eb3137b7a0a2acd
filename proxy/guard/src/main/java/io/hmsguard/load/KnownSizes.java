package io.hmsguard.load;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import java.time.Duration;
import java.util.OptionalLong;

/** Sizes in bytes that replies and samples have shown. They only decide when a call runs, so all callers share them. */
final class KnownSizes {
    private static final Duration LIFETIME = Duration.ofHours(1);
    private static final int MAX_ENTRIES = 20_000;

    enum SizeOf {
        /** A table's partition, by a sample. */
        SAMPLED_PARTITION,
        /** A table's partition, by the replies with the widest. */
        PARTITION,
        /** A database's table. */
        TABLE,
        /** The list of all a table's partition names. */
        ALL_NAMES,
        /** A list of some of them. */
        SOME_NAMES,
        /** The reply to one request. */
        REPLY
    }

    private record SizeKey(SizeOf kind, Object subject) {}

    private final Cache<SizeKey, Long> sizes;

    KnownSizes(Ticker ticker) {
        sizes = Caffeine.newBuilder()
                .maximumSize(MAX_ENTRIES)
                .expireAfterWrite(LIFETIME)
                .ticker(ticker::read)
                .executor(Runnable::run)
                .build();
    }

    OptionalLong get(SizeOf kind, Object subject) {
        Long size = sizes.getIfPresent(new SizeKey(kind, subject));
        return size == null ? OptionalLong.empty() : OptionalLong.of(size);
    }

    /** A size rises at once and falls by steps, since too low an estimate is the dangerous one. */
    void learn(SizeOf kind, Object subject, long bytes) {
        sizes.asMap().merge(new SizeKey(kind, subject), bytes, (before, now) -> Math.max(now, before - before / 8));
    }
}
