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
    public sealed interface Link {
        /** It belongs to the incident of a like call made a moment ago, if there is one. */
        Link SAME_CALL = new ByLikeness(true);
        /** It is known not to be a retry. */
        Link NEW_QUERY = new ByLikeness(false);

        /** Decided by comparing it with recent calls. */
        record ByLikeness(boolean mayBeRetry) implements Link {}

        /** It is another attempt at that incident's query. */
        record Continues(String incident) implements Link {}
    }

    private record Likeness(Caller caller, TableName table, String rule, Verdict verdict, String selection) {}

    private final RecordBuffer journal;
    private final Consumer<Incident> announcer;
    private final InstantSource clock;
    private final SplittableRandom random = new SplittableRandom(new SecureRandom().nextLong());
    private final Cache<Likeness, String> recent;
    private final Cache<String, Incident> open;

    /** The announcer is told of each new incident, and must not block. */
    public IncidentTracker(RecordBuffer journal, Consumer<Incident> announcer, InstantSource clock, Ticker ticker) {
        this.journal = journal;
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
    public synchronized String report(IncidentDetails finding, Link link) {
        Likeness likeness =
                new Likeness(finding.caller(), finding.table(), finding.rule(), finding.verdict(), finding.selection());
        String earlierId = link instanceof Link.Continues continues
                ? continues.incident()
                : link.equals(Link.SAME_CALL) ? recent.getIfPresent(likeness) : null;
        Incident earlier = earlierId == null ? null : open.getIfPresent(earlierId);
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        Incident incident = earlier == null
                ? new Incident(HexFormat.of().toHexDigits(random.nextLong(), ID_DIGITS), now, now, 1, finding)
                : new Incident(
                        earlier.id(),
                        earlier.firstSeen(),
                        now,
                        earlier.calls() + 1,
                        larger(earlier.finding(), finding.size()));
        recent.put(likeness, incident.id());
        open.put(incident.id(), incident);
        journal.add(incident, 1);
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
                    id, before.firstSeen(), before.lastSeen(), before.calls(), larger(before.finding(), size));
            open.put(id, after);
            journal.add(after, 0);
        }
    }

    /** Counts a listing that returned so many rows, and that these rules matched. */
    public void saw(ObservedListing sighting, long rows, List<String> rules) {
        journal.add(sighting, clock.instant(), rows, rules);
    }

    private static IncidentDetails larger(IncidentDetails finding, Count size) {
        long known = finding.size().atLeast();
        return size.atLeast() > known || (size.atLeast() == known && size.isExact()) ? finding.withSize(size) : finding;
    }
}
