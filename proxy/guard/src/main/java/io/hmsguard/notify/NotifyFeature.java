package io.hmsguard.notify;

import com.google.common.base.Ascii;
import gg.jte.Content;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.feature.Failure;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.Templates;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Tells of schemas and tables that begin to fail, once for a whole fleet, and shows when messages do not arrive. */
public final class NotifyFeature implements Feature {
    /** A failure that mends itself within this time, such as a file that is being rewritten, gets no message. */
    private static final Duration LASTING = Duration.ofSeconds(3);

    /** A failure that comes back within this time is the same one. */
    private static final Duration MENDED = Duration.ofMinutes(1);

    /** A guard that starts and finds a failure tells of it again only if the last message is older than this. */
    private static final Duration REMEMBERED = Duration.ofDays(1);

    private static final int MAX_SUBJECT_LENGTH = 500;

    private record Sighting(Instant first, Instant last, boolean told) {}

    private final Notifier notifier;
    private final Supplier<List<Failure>> failures;
    private final Store store;
    private final InstantSource clock;
    private final Map<String, Sighting> sightings = new HashMap<>();
    private boolean recalled;

    public NotifyFeature(Notifier notifier, Supplier<List<Failure>> failures, Store store, InstantSource clock) {
        this.notifier = notifier;
        this.failures = failures;
        this.store = store;
        this.clock = clock;
    }

    @Override
    public void scheduleTasks(BackgroundTasks tasks) {
        if (notifier.isUsed()) {
            tasks.repeat("notify-failures", Duration.ofMillis(500), this::look);
        }
    }

    @Override
    public Optional<Content> banner() {
        return Optional.of(notifier.problem())
                .filter(problem -> !problem.isEmpty())
                .map(problem -> Templates.fill("notify/banner", Map.of("problem", problem)));
    }

    void look() {
        Instant now = clock.instant();
        recall(now);
        for (Failure failure : failures.get()) {
            String subject = Ascii.truncate(failure.subject(), MAX_SUBJECT_LENGTH, "...");
            Sighting before = sightings.getOrDefault(subject, new Sighting(now, now, false));
            boolean lasting = !now.isBefore(before.first.plus(LASTING));
            if (lasting && !before.told && claim(subject, now)) {
                notifier.send(
                        Notifier.Topic.FAILURES,
                        subject,
                        () -> ChatText.code(subject) + " is failing: " + ChatText.code(failure.reason()),
                        failure.path());
            }
            sightings.put(subject, new Sighting(before.first, now, lasting));
        }
        sightings.entrySet().removeIf(entry -> {
            Sighting seen = entry.getValue();
            return seen.told ? now.isAfter(seen.last.plus(MENDED)) && release(entry.getKey()) : seen.last.isBefore(now);
        });
    }

    /** A failure that was told of before the start, and has been mended since, must be told of if it comes again. */
    private void recall(Instant now) {
        try {
            if (!recalled) {
                store.read(handle -> handle.createQuery("SELECT subject FROM notified_failures")
                                .mapTo(String.class)
                                .list())
                        .forEach(
                                subject -> sightings.putIfAbsent(subject, new Sighting(now.minus(LASTING), now, true)));
                recalled = true;
            }
        } catch (StoreException e) {
            // The next look tries again.
        }
    }

    /** Returns whether this guard is the one to tell. Without the store, a second message is better than none. */
    private boolean claim(String subject, Instant now) {
        try {
            return store.update(handle -> {
                handle.execute(
                        "DELETE FROM notified_failures WHERE notified_at < ?",
                        now.minus(REMEMBERED).toEpochMilli());
                return handle.execute(
                                "INSERT INTO notified_failures VALUES (?, ?) ON CONFLICT DO NOTHING",
                                subject,
                                now.toEpochMilli())
                        > 0;
            });
        } catch (StoreException e) {
            return true;
        }
    }

    private boolean release(String subject) {
        try {
            store.write(handle -> handle.execute("DELETE FROM notified_failures WHERE subject = ?", subject));
            return true;
        } catch (StoreException e) {
            return false;
        }
    }
}
