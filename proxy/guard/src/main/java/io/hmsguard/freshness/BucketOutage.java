package io.hmsguard.freshness;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import io.hmsguard.files.FailureText;
import io.hmsguard.files.S3Failure;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs the failures of one bucket. A bucket that is down fails several tasks of each of its tables, and gets one line
 * for all of them, and one when the last works again.
 */
final class BucketOutage {
    private static final Logger LOG = LoggerFactory.getLogger(BucketOutage.class);

    /** This is far longer than a retry takes, so that only a task that is no longer run expires. */
    private static final Duration KEPT_FOR = Duration.ofMinutes(30);

    private final String bucket;

    /** The keys are the titles of the tasks that fail. */
    private final Map<String, Boolean> failing;

    BucketOutage(String bucket, Ticker ticker) {
        this.bucket = bucket;
        this.failing = Caffeine.newBuilder()
                .expireAfterWrite(KEPT_FOR)
                .ticker(ticker::read)
                .executor(Runnable::run)
                .<String, Boolean>build()
                .asMap();
    }

    /** Takes the end of a run, whose failure is null if it worked. Returns false if the task must log that itself. */
    synchronized boolean takes(String title, @Nullable Throwable failure) {
        if (failure != null && isOfBucket(failure)) {
            if (!failing.containsValue(true)) {
                LOG.warn(
                        "Watching files on {} failed: {}. It will be tried again",
                        bucket,
                        FailureText.describe(failure));
            }
            failing.put(title, true);
            return true;
        }
        boolean waited = failing.remove(title) != null;
        if (waited && failure == null && !failing.containsValue(true)) {
            LOG.info("Watching files on {} works again", bucket);
        }
        return waited && failure == null;
    }

    /** A refusal of one path concerns only its table. */
    private static boolean isOfBucket(Throwable failure) {
        return S3Failure.of(failure)
                .filter(found -> found.isOfWholeBucket() || !(failure instanceof AccessDeniedException))
                .isPresent();
    }
}
