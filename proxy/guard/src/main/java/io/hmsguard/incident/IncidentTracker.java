package io.hmsguard.incident;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.TableName;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Groups calls into incidents, one for each query. It works in memory, so that a client never waits for a disk. */
public final class IncidentTracker {
    /** Engines retry within 2 seconds. Trino's own time-out, after which it retries, is 10. */
    private static final Duration RETRY_GAP = Duration.ofSeconds(12);
    /** A paced or observed listing may take this long to show its true size. */
    private static final Duration OPEN_FOR = Duration.ofHours(1);

    private static final int MAX_OPEN = 2000;
    private static final int ID_DIGITS = 10;

    /** How a call relates to earlier ones. */
    public sealed interface RetryHint {
        /** It belongs to the incident of a like call made a moment ago, if there is one. */
        RetryHint SAME_CALL = new ByComparison(true);
        /** It is known not to be a retry. */
        RetryHint NEW_QUERY = new ByComparison(false);

        /** Decided by comparing it with recent calls. */
        record ByComparison(boolean mayBeRetry) implements RetryHint {}

        /** It is another attempt at that incident's query. */
        record Continues(String incident) implements RetryHint {}
    }

    private record CallKey(Caller caller, TableName table, String rule, Verdict verdict, String selection) {}

    private final RecordBuffer buffer;
    private final Consumer<Incident> announcer;
    private final InstantSource clock;
    private final SplittableRandom random = new SplittableRandom(new SecureRandom().nextLong());
    private final Cache<CallKey, String> recent;
    private final Cache<String, Incident> open;

    /** The announcer is told of each new incident, and must not block. */
    public IncidentTracker(RecordBuffer buffer, Consumer<Incident> announcer, InstantSource clock, Ticker ticker) {
        this.buffer = buffer;
        this.announcer = announcer;
        this.clock = clock;
        this.recent = expiring(RETRY_GAP, ticker).build();
        this.open = expiring(OPEN_FOR, ticker).build();
    }

    private static Caffeine<Object, Object> expiring(Duration lifetime, Ticker ticker) {
        return Caffeine.newBuilder()
                .maximumSize(MAX_OPEN)
                .expireAfterWrite(lifetime)
                .ticker(ticker::read)
                .executor(Runnable::run);
    }

    /** Returns the incident's id. */
    public synchronized String report(IncidentDetails details, RetryHint link) {
        CallKey key =
                new CallKey(details.caller(), details.table(), details.rule(), details.verdict(), details.selection());
        String earlierId = link instanceof RetryHint.Continues continues
                ? continues.incident()
                : link.equals(RetryHint.SAME_CALL) ? recent.getIfPresent(key) : null;
        Incident earlier = earlierId == null ? null : open.getIfPresent(earlierId);
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        Incident incident = earlier == null
                ? new Incident(HexFormat.of().toHexDigits(random.nextLong(), ID_DIGITS), now, now, 1, details)
                : new Incident(
                        earlier.id(),
                        earlier.firstSeen(),
                        now,
                        earlier.calls() + 1,
                        larger(earlier.details(), details.size()));
        recent.put(key, incident.id());
        open.put(incident.id(), incident);
        buffer.add(incident, 1);
        if (earlier == null) {
            announcer.accept(incident);
        }
        return incident.id();
    }

    /** Gives an incident that was served all the same its true size. */
    public synchronized void measured(String id, Count size) {
        Incident before = open.getIfPresent(id);
        if (before != null) {
            Incident after = new Incident(
                    id, before.firstSeen(), before.lastSeen(), before.calls(), larger(before.details(), size));
            open.put(id, after);
            buffer.add(after, 0);
        }
    }

    /** Counts a listing that returned so many rows, and that these rules matched. */
    public void saw(ObservedListing listing, long rows, List<String> rules) {
        buffer.add(listing, clock.instant(), rows, rules);
    }

    private static IncidentDetails larger(IncidentDetails details, Count size) {
        long known = details.size().atLeast();
        return size.atLeast() > known || (size.atLeast() == known && size.isExact()) ? details.withSize(size) : details;
    }
}
