package io.hmsguard.freshness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/**
 * The stored times at which the tables under the rules were listed. Tables and files from after them are new.
 *
 * @param first when these tables were first covered, in milliseconds
 * @param last when the last whole listing began
 */
record TableListingTimes(String mark, long first, Optional<Long> last) {
    private static final String MARK = "discovery ";
    private static final String FIRST = " first";

    /** A listing can leave out a table without failing, so one that is new to the guard may be this much older. */
    private static final Duration OVERLOOKED_FOR = Duration.ofHours(1);

    static TableListingTimes begin(Handle handle, FreshnessPolicy policy, Instant coveredSince) {
        String mark = MARK + Hashing.sha256().hashString(policy.coverage(), UTF_8);
        Optional<Long> last = WatchedTableRows.mark(handle, mark);
        long first = WatchedTableRows.mark(handle, mark + FIRST).or(() -> last).orElse(coveredSince.toEpochMilli());
        WatchedTableRows.setMark(handle, mark + FIRST, first);
        return new TableListingTimes(mark, first, last);
    }

    /** Returns when the guard would last have found a table. */
    Instant since(boolean isStored) {
        return last.map(millis -> isStored ? millis : Math.max(first, millis - OVERLOOKED_FOR.toMillis()))
                // The metastore gives times of creation in whole seconds.
                .map(millis -> Instant.ofEpochSecond(millis / 1000).minusMillis(1))
                .orElse(Instant.ofEpochMilli(first));
    }

    void end(Handle handle, Instant start) {
        WatchedTableRows.clearMarks(handle, MARK);
        WatchedTableRows.setMark(handle, mark + FIRST, first);
        WatchedTableRows.setMark(handle, mark, start.toEpochMilli());
    }
}
