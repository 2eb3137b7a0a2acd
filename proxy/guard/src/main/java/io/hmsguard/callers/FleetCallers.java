package io.hmsguard.callers;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Suppliers;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** Passes each guard's callers to the others through the shared store, so that any dashboard shows them all. */
final class FleetCallers {
    /** A guard that has stored nothing for this long has no callers, or is gone. */
    private static final Duration CURRENT_FOR = Duration.ofSeconds(6);

    /** Unknown fields are ignored, since versions may mix during an upgrade. */
    private static final Supplier<JsonMapper> JSON = Suppliers.memoize(() -> JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build());

    private final Store store;
    private final InstantSource clock;
    private final String id = UUID.randomUUID().toString();
    private boolean storedAny;
    private volatile List<CallerRow> others = List.of();
    private volatile Instant readAt = Instant.MIN;

    FleetCallers(Store store, InstantSource clock) {
        this.store = store;
        this.clock = clock;
    }

    /** Returns the other guards' callers, or nothing if they have not been read lately. It never waits for the store. */
    Optional<List<CallerRow>> others() {
        return readAt.isAfter(clock.instant().minus(CURRENT_FOR)) ? Optional.of(others) : Optional.empty();
    }

    void exchange(List<CallerRow> own) {
        Instant now = clock.instant();
        long oldest = now.minus(CURRENT_FOR).toEpochMilli();
        try {
            List<CallerRow> found = new ArrayList<>();
            for (String json : store.read(handle -> handle.select(
                            "SELECT content FROM guard_callers WHERE guard <> ? AND stored_at >= ?", id, oldest)
                    .mapTo(String.class)
                    .list())) {
                found.addAll(List.of(JSON.get().readValue(json, CallerRow[].class)));
            }
            others = found;
            readAt = now;
            if (storedAny || !own.isEmpty()) {
                String json = JSON.get().writeValueAsString(own);
                store.write(handle -> {
                    handle.execute("DELETE FROM guard_callers WHERE guard = ? OR stored_at < ?", id, oldest);
                    handle.execute("INSERT INTO guard_callers VALUES (?, ?, ?)", id, now.toEpochMilli(), json);
                });
                storedAny = !own.isEmpty();
            }
        } catch (StoreException e) {
            // The page says that the other guards' callers are missing.
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
