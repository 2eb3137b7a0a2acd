package io.hmsguard.partition;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import java.time.Duration;
import java.util.Optional;

/**
 * After a refused scan, Hive 4 may compile the query again, on a new connection, and scan again. This makes both scans
 * one incident. It is a guess, so it never decides a verdict.
 */
final class Recompiles {
    private static final Duration LIFETIME = Duration.ofSeconds(5);
    private static final int MAX_EXPECTED = 1000;

    private record CallerAndTable(Caller caller, TableName table) {}

    private final Cache<CallerAndTable, String> incidents;

    Recompiles(Ticker ticker) {
        this.incidents = Caffeine.newBuilder()
                .maximumSize(MAX_EXPECTED)
                .expireAfterWrite(LIFETIME)
                .ticker(ticker::read)
                .executor(Runnable::run)
                .build();
    }

    void expect(Caller caller, TableName table, String incident) {
        incidents.put(new CallerAndTable(caller, table), incident);
    }

    /** Returns the first scan's incident if this scan may be the second, and then forgets it. */
    Optional<String> take(Caller caller, TableName table) {
        return Optional.ofNullable(incidents.asMap().remove(new CallerAndTable(caller, table)));
    }
}
