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
        Duration lag,
        long pending,
        List<String> problems,
        List<FileFindings.FileFinding> findings,
        int findingCount) {
    /** Returns whether the table has folders with files that no query reads, which no refresh can mend. */
    public boolean hasUnreadFiles() {
        return findings.stream().anyMatch(FileFindings.FileFinding::isUnreadFolder);
    }
}
