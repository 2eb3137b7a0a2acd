package io.hmsguard.freshness;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import java.time.Duration;
import java.util.stream.Stream;

/** Backs off each failing folder or partition on its own, so that it holds up no other. */
final class RetryDelays {
    /** This is longer than any delay, so that only an entry that is no longer retried expires. */
    private static final Duration KEPT_FOR = Duration.ofMinutes(1);

    private record DelayedRetry(String problem, long madeAt, Duration waits) {}

    private final Ticker ticker;
    private final Cache<String, DelayedRetry> byKey;

    RetryDelays(Ticker ticker) {
        this.ticker = ticker;
        this.byKey = Caffeine.newBuilder()
                .expireAfterWrite(KEPT_FOR)
                .ticker(ticker::read)
                .executor(Runnable::run)
                .build();
    }

    /** The problem is empty if nothing is wrong and the work merely has to wait. */
    void add(String key, String problem) {
        DelayedRetry last = byKey.getIfPresent(key);
        Duration waits = RetryingTask.retryAfter(last == null ? Duration.ZERO : last.waits);
        byKey.put(key, new DelayedRetry(problem, ticker.read(), waits));
    }

    void remove(String key) {
        byKey.invalidate(key);
    }

    boolean holdsBack(String key) {
        DelayedRetry last = byKey.getIfPresent(key);
        return last != null && ticker.read() - last.madeAt < last.waits.toNanos();
    }

    Stream<String> problems() {
        return byKey.asMap().values().stream().map(DelayedRetry::problem).filter(problem -> !problem.isEmpty());
    }
}
