package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How fresh one table is.
 *
 * @param rule empty for a table that is no longer watched, but still has work
 * @param lag how long its oldest pending change has waited
 */
public record TableStatus(
        TableName table,
        String rule,
        String watch,
        @Nullable Instant lastRoll,
        @Nullable Instant lastSweep,
        Duration lag,
        long pending,
        List<String> problems,
        List<FileFindings.FileFinding> findings,
        int findingCount,
        boolean checked,
        @Nullable StatementInFlight inFlight) {
    /** Returns whether the table has folders with files that no query reads, which no refresh can mend. */
    public boolean hasUnreadFiles() {
        return findings.stream()
                .anyMatch(item -> item.isUnreadFolder() || item.kind() == FileFindings.FileProblem.UNREADABLE);
    }
}
