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
    /** Engines retry an error within 2 seconds, and Trino retries after its own time-out of 10 seconds. */
    private static final Duration RETRY_GAP = Duration.ofSeconds(12);
    /** A paced or observed listing may take this long to show its true size. */
    private static final Duration OPEN_FOR = Duration.ofHours(1);

    private static final int MAX_OPEN = 2000;
    private static final int ID_DIGITS = 10;

    /** Tells whether a call belongs to an earlier incident. */
    public sealed interface RetryHint {
        /** The call joins the incident of an equal call made a moment ago, if there is one. */
        RetryHint SAME_CALL = new ByComparison(true);
        /** The call is known not to be a retry. */
        RetryHint NEW_QUERY = new ByComparison(false);

        record ByComparison(boolean mayBeRetry) implements RetryHint {}

        /** The call is another attempt at that incident's query. */
        record Continues(String incident) implements RetryHint {}
    }

    private record CallKey(Caller caller, TableName table, String rule, Verdict verdict, String selection) {}

    private final RecordBuffer buffer;
    private final Consumer<Incident> listener;
    private final InstantSource clock;
    private final SplittableRandom random = new SplittableRandom(new SecureRandom().nextLong());
    private final Cache<CallKey, String> recent;
    private final Cache<String, Incident> open;

    /** The listener is told of each new incident, and must not block. */
    public IncidentTracker(RecordBuffer buffer, Consumer<Incident> listener, InstantSource clock, Ticker ticker) {
        this.buffer = buffer;
        this.listener = listener;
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
    public synchronized String report(IncidentDetails details, RetryHint hint) {
        CallKey key =
                new CallKey(details.caller(), details.table(), details.rule(), details.verdict(), details.selection());
        String earlierId = hint instanceof RetryHint.Continues continues
                ? continues.incident()
                : hint.equals(RetryHint.SAME_CALL) ? recent.getIfPresent(key) : null;
        Incident earlier = earlierId == null ? null : open.getIfPresent(earlierId);
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        Incident incident = earlier == null
                ? new Incident(HexFormat.of().toHexDigits(random.nextLong(), ID_DIGITS), now, now, 1, details)
                : updated(earlier, now, 1, details.size());
        recent.put(key, incident.id());
        open.put(incident.id(), incident);
        buffer.add(incident, 1);
        if (earlier == null) {
            listener.accept(incident);
        }
        return incident.id();
    }

    /** Updates an incident whose call was served with the size that its reply showed. */
    public synchronized void measured(String id, Count size) {
        Incident before = open.getIfPresent(id);
        if (before != null) {
            Incident after = updated(before, before.lastSeen(), 0, size);
            open.put(id, after);
            buffer.add(after, 0);
        }
    }

    /** Adds a listing to the traffic totals of each rule that matched it. */
    public void saw(ObservedListing listing, long rows, List<String> rules) {
        buffer.add(listing, clock.instant(), rows, rules);
    }

    private static Incident updated(Incident before, Instant lastSeen, long newCalls, Count size) {
        long known = before.details().size().atLeast();
        boolean larger = size.atLeast() > known || (size.atLeast() == known && size.isExact());
        IncidentDetails details = larger ? before.details().withSize(size) : before.details();
        return new Incident(before.id(), before.firstSeen(), lastSeen, before.calls() + newCalls, details);
    }
}
