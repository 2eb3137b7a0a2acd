package io.hmsguard.freshness;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import java.time.Duration;
import java.util.stream.Stream;

/** The pending folders of a table that cannot be matched to a partition just now. Each waits ever longer on its own. */
final class UnmatchedFolders {
    /** Longer than any wait, so that only the objection to a folder that is no longer pending expires. */
    private static final Duration KEPT_FOR = Duration.ofMinutes(1);

    private record FolderRetry(String problem, long madeAt, Duration waits) {}

    private final Ticker ticker;
    private final Cache<String, FolderRetry> byFolder;

    UnmatchedFolders(Ticker ticker) {
        this.ticker = ticker;
        this.byFolder = Caffeine.newBuilder()
                .expireAfterWrite(KEPT_FOR)
                .ticker(ticker::read)
                .executor(Runnable::run)
                .build();
    }

    /** The problem is empty if nothing is wrong, and the folder merely has to wait. */
    void add(String folder, String problem) {
        FolderRetry last = byFolder.getIfPresent(folder);
        Duration waits = RetryingTask.retryAfter(last == null ? Duration.ZERO : last.waits);
        byFolder.put(folder, new FolderRetry(problem, ticker.read(), waits));
    }

    void remove(String folder) {
        byFolder.invalidate(folder);
    }

    boolean holdsBack(String folder) {
        FolderRetry last = byFolder.getIfPresent(folder);
        return last != null && ticker.read() - last.madeAt < last.waits.toNanos();
    }

    Stream<String> problems() {
        return byFolder.asMap().values().stream().map(FolderRetry::problem).filter(problem -> !problem.isEmpty());
    }
}
