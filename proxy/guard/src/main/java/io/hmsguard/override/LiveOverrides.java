package io.hmsguard.override;

import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The overrides in force. Calls read a copy in memory, which follows the store. While the store is down the copy stays,
 * and each override still ends on time.
 */
final class LiveOverrides {
    private static final int MAX_IN_FORCE = 200;
    private static final int ID_DIGITS = 8;
    private static final Duration SLOW_READ = Duration.ofSeconds(2);

    private final Store store;
    private final Duration retention;
    private final InstantSource clock;
    private final Consumer<TimedOverride> listener;
    private final SecureRandom random = new SecureRandom();
    private volatile List<TimedOverride> open = List.of();
    private volatile @Nullable Instant readAt;
    private volatile boolean current;
    private volatile @Nullable Instant readingSince;

    /** The listener hears of each override as it begins and as it ends, on one guard of a fleet. */
    LiveOverrides(Store store, Duration retention, InstantSource clock, Consumer<TimedOverride> listener) {
        this.store = store;
        this.retention = retention;
        this.clock = clock;
        this.listener = listener;
    }

    /** Returns the latest to expire first. */
    List<TimedOverride> inForce() {
        List<TimedOverride> known = open;
        if (known.isEmpty()) {
            return known;
        }
        Instant now = clock.instant();
        return known.stream().filter(override -> override.isInForceAt(now)).toList();
    }

    /** Returns whether the last attempt to read the store succeeded, and no later one hangs. */
    boolean isCurrent() {
        Instant since = readingSince;
        return current && (since == null || clock.instant().isBefore(since.plus(SLOW_READ)));
    }

    Optional<Instant> readAt() {
        return Optional.ofNullable(readAt);
    }

    List<TimedOverride> past(int limit) throws StoreException {
        return store.read(handle -> OverrideTable.past(handle, clock.instant(), limit));
    }

    Optional<TimedOverride> find(String id) throws StoreException {
        return store.read(handle -> OverrideTable.find(handle, id));
    }

    /** The override is stored, and in force on this guard, when this returns. */
    TimedOverride add(OverrideRequest request, String remoteAddress) throws StoreException {
        TimedOverride override =
                request.toOverride(HexFormat.of().toHexDigits(random.nextLong(), ID_DIGITS), now(), remoteAddress);
        boolean added = store.update(handle -> {
            boolean room = OverrideTable.open(handle).size() < MAX_IN_FORCE;
            if (room) {
                OverrideTable.add(handle, override);
                OverrideTable.prune(handle, override.created().minus(retention));
            }
            return room;
        });
        if (!added) {
            throw new IllegalArgumentException(
                    MAX_IN_FORCE
                            + " overrides are in force, which is the most. End some, or use an address range or a table pattern");
        }
        refresh();
        listener.accept(override);
        return override;
    }

    /** Returns the override as it is afterwards. Ending one twice changes nothing. */
    Optional<TimedOverride> end(String id, String by) throws StoreException {
        Instant now = now();
        Optional<TimedOverride> found = find(id);
        if (found.isEmpty() || !found.get().isInForceAt(now)) {
            return found;
        }
        TimedOverride ended = found.get().endedAt(now, by);
        storeEnd(ended);
        refresh();
        return Optional.of(ended);
    }

    synchronized void refresh() {
        readingSince = clock.instant();
        try {
            open = store.read(OverrideTable::open);
            readAt = clock.instant();
            current = true;
        } catch (StoreException e) {
            current = false;
        } finally {
            readingSince = null;
        }
    }

    /** Puts the end of each expired override on record. */
    void recordExpiries() {
        try {
            for (TimedOverride override : open) {
                if (!override.isInForceAt(clock.instant())) {
                    storeEnd(override.endedAt(override.expires(), ""));
                }
            }
        } catch (StoreException e) {
            // It has stopped applying all the same, and the next round tries again.
        }
    }

    private void storeEnd(TimedOverride ended) throws StoreException {
        if (store.update(handle -> OverrideTable.end(handle, ended))) {
            listener.accept(ended);
        }
    }

    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }
}
