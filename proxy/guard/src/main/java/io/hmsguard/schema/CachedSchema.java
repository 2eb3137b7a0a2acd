package io.hmsguard.schema;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.hmsguard.warehouse.Location;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One URL in the cache: its last good schema, and the result of the latest read of its file. */
public final class CachedSchema {
    /**
     * What is known of the file at one moment.
     *
     * @param schema the last good one, if there has been one
     * @param problem why the file cannot be used now; empty if it can
     * @param invalid whether the file was read, and the problem is what it holds
     * @param confirmedAt when the file was last seen to hold that schema
     */
    public record FileState(
            @Nullable AvroSchema schema, String stamp, String problem, boolean invalid, Instant confirmedAt) {
        static final FileState OUTSIDE = new FileState(null, "", "leads outside schemas.roots", false, Instant.EPOCH);

        static FileState ofLiteral(String text) {
            try {
                return new FileState(AvroSchema.parse(text), "", "", false, Instant.EPOCH);
            } catch (InvalidSchemaException e) {
                return new FileState(null, "", e.problem(), true, Instant.EPOCH);
            }
        }

        FileState unreachable(String why) {
            return new FileState(schema, "", why, false, confirmedAt);
        }

        FileState holding(InvalidSchemaException fault) {
            return new FileState(schema, "", fault.problem(), true, confirmedAt);
        }

        /** Takes the last good schema from the history, as after a restart. */
        FileState recalling(SchemaVersion version) {
            return schema != null || equals(OUTSIDE)
                    ? this
                    : new FileState(version.schema().orElse(null), stamp, problem, invalid, version.seenAt());
        }

        /** Returns what engines reject in the schema that is being served, or an empty string. */
        public String flaw() {
            return schema == null ? "" : schema.flaws().stream().findFirst().orElse("");
        }

        boolean isUnreachable() {
            return !problem.isEmpty() && !invalid && !equals(OUTSIDE);
        }
    }

    /** The first read of a file delays callers only until this long after it began. */
    private static final Duration FIRST_WAIT = Duration.ofSeconds(3);

    private final Location location;
    private final SchemaSource.Url url;
    private final LongAdder hits = new LongAdder();
    private final CompletableFuture<Boolean> firstRead =
            new CompletableFuture<Boolean>().completeOnTimeout(false, FIRST_WAIT.toMillis(), TimeUnit.MILLISECONDS);
    private volatile FileState state = new FileState(null, "", "", false, Instant.EPOCH);
    private volatile @Nullable HashCode parsedBytes;
    private volatile long usedAt;
    private volatile long readStartedAt;
    private @Nullable CompletableFuture<FileState> currentRead;
    private @Nullable CompletableFuture<FileState> nextRead;

    CachedSchema(Location location, SchemaSource.Url url, long now) {
        this.url = url;
        this.location = location;
        this.usedAt = now;
        this.readStartedAt = now;
    }

    public Location location() {
        return location;
    }

    /** Returns the names under which a history may have this file: in full, and as its first table spelled it. */
    List<String> sources() {
        return List.of(location.toString(), url.describe());
    }

    public FileState state() {
        return state;
    }

    public long hits() {
        return hits.sum();
    }

    /** Returns the last good schema. It waits, briefly, only if the file has never been read. */
    Optional<AvroSchema> await() {
        firstRead.join();
        return Optional.ofNullable(state.schema);
    }

    /** Parses the bytes, unless they are those of the last good schema. Only the running read calls it. */
    AvroSchema parse(byte[] bytes) throws InvalidSchemaException {
        HashCode digest = Hashing.sha256().hashBytes(bytes);
        AvroSchema known = state.schema;
        AvroSchema schema = known != null && digest.equals(parsedBytes) ? known : AvroSchema.parse(bytes);
        parsedBytes = digest;
        return schema;
    }

    void hit() {
        hits.increment();
    }

    void use(long now) {
        usedAt = now;
    }

    long usedAt() {
        return usedAt;
    }

    long readStartedAt() {
        return readStartedAt;
    }

    synchronized boolean isBeingRead() {
        return currentRead != null && !currentRead.isDone();
    }

    /** Returns the state that was replaced. */
    synchronized FileState update(UnaryOperator<FileState> change) {
        FileState before = state;
        state = change.apply(before);
        return before;
    }

    /**
     * Returns a read that begins no earlier than now. One runs at a time, and callers who come meanwhile share the
     * next.
     */
    synchronized CompletableFuture<FileState> readAgain(
            LongSupplier clock, Supplier<CompletableFuture<FileState>> start) {
        if (currentRead == null || currentRead.isDone()) {
            readStartedAt = clock.getAsLong();
            nextRead = null;
            currentRead = start.get().whenComplete((result, failure) -> firstRead.complete(true));
            return currentRead;
        }
        if (nextRead == null) {
            nextRead = currentRead.thenCompose(earlier -> readAgain(clock, start));
        }
        return nextRead;
    }
}
