package io.hmsguard.schema;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import com.google.common.primitives.Ints;
import io.hmsguard.config.Values;
import io.hmsguard.files.AllowedRoots;
import io.hmsguard.files.FailureText;
import io.hmsguard.files.FileThreads;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.files.SmallFiles;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.schema.CachedSchema.FileState;
import io.hmsguard.warehouse.Location;
import io.hmsguard.wire.MemoryBudget;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Caches schemas by URL. A caller gets the last good one at once; files are read and rechecked on other threads, one read at
 * a time for each URL. A file that turns bad or unreachable keeps its last good schema.
 */
public final class SchemaCache implements AutoCloseable {
    /** The outcome of a lookup, as a metric label. */
    enum LookupResult {
        HIT,
        MISS,
        OUTSIDE_ROOTS
    }

    /** The outcome of reading a file, as a metric label. */
    enum RecheckResult {
        CHANGED,
        UNCHANGED,
        FAILED
    }

    /** After this long without an answer, a file counts as unreachable. */
    static final Duration READ_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration KEPT_UNUSED = Duration.ofHours(24);

    /** The URLs are limited because each costs a call to its server at every recheck. */
    private static final int MAX_URLS = 10_000;

    private final MemoryBudget.CacheShare memory = MemoryBudget.HEAP.addCache(6, Long.MAX_VALUE);
    private final Supplier<SchemaPolicy> policy;
    private final SchemaHistory history;
    private final HadoopFileSystems hadoop;
    private final SmallFiles files;
    private final FileThreads threads = new FileThreads("schema-read");
    private final Metrics metrics;
    private final InstantSource clock;
    private final Ticker ticker;
    private final ThrottledLog log;
    private final List<BiConsumer<Location, FileState>> listeners = new CopyOnWriteArrayList<>();
    private final Set<String> warmedUp = ConcurrentHashMap.newKeySet();
    private final Cache<Location, CachedSchema> entries = Caffeine.newBuilder()
            .maximumWeight(memory.ceiling())
            .weigher((Location location, CachedSchema entry) ->
                    weigh(entry.state().schema()))
            .executor(Runnable::run)
            .build();

    SchemaCache(
            Supplier<SchemaPolicy> policy,
            SchemaHistory history,
            HadoopFileSystems hadoop,
            Metrics metrics,
            InstantSource clock,
            Ticker ticker) {
        this.policy = policy;
        this.history = history;
        this.hadoop = hadoop;
        this.files = new SmallFiles(hadoop, SchemaJson.MAX_BYTES);
        this.metrics = metrics;
        this.clock = clock;
        this.ticker = ticker;
        this.log = new ThrottledLog(SchemaCache.class, ticker);
        metrics.declare(SchemaMetrics.SCHEMA_LOOKUPS, LookupResult.values());
        metrics.declare(SchemaMetrics.SCHEMA_CHECKS, RecheckResult.values());
        metrics.gauge(SchemaMetrics.SCHEMAS_CACHED, entries::estimatedSize);
    }

    private int weigh(@Nullable AvroSchema schema) {
        return Math.max(Ints.saturatedCast(memory.ceiling() / MAX_URLS), schema == null ? 0 : schema.weight());
    }

    /** The listener is told of each URL's first schema and of every later one, and must not block. */
    void onChange(BiConsumer<Location, FileState> listener) {
        listeners.add(listener);
    }

    public Collection<CachedSchema> all() {
        return entries.asMap().values();
    }

    Optional<CachedSchema> peek(Location location) {
        return Optional.ofNullable(entries.getIfPresent(location));
    }

    /** Returns the URL's entry without blocking, and starts to read a new one. Returns empty outside the roots. */
    Optional<CachedSchema> find(SchemaSource.Url url) {
        AllowedRoots roots = roots();
        return Location.parse(url.text())
                .map(hadoop::qualify)
                .filter(roots::cover)
                .map(location -> entryFor(location, url));
    }

    /** Returns the schema to give a client, and counts the lookup. */
    Optional<AvroSchema> serve(SchemaSource.Url url) {
        Optional<CachedSchema> entry = find(url);
        Optional<AvroSchema> schema = entry.flatMap(CachedSchema::await);
        schema.flatMap(found -> entry).ifPresent(CachedSchema::hit);
        metrics.counter(
                        SchemaMetrics.SCHEMA_LOOKUPS,
                        entry.isEmpty()
                                ? LookupResult.OUTSIDE_ROOTS
                                : schema.isEmpty() ? LookupResult.MISS : LookupResult.HIT)
                .mark();
        return schema;
    }

    /** Reads the file again, and blocks for at most {@link #READ_TIMEOUT}. */
    FileState readNow(CachedSchema entry) {
        return startRead(entry)
                .copy()
                .completeOnTimeout(
                        entry.state().unreachable(noAnswer()), READ_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /**
     * Returns the name of an outdated checksum file that keeps Hadoop from reading the schema. It blocks for a local
     * read.
     */
    Optional<String> staleChecksumOf(SchemaSource.Url url) {
        return find(url).flatMap(entry -> files.staleChecksumOf(entry.location()));
    }

    /** Returns whether only the roots keep the guard from reading the URL. */
    boolean isOutsideRoots(SchemaSource.Url url) {
        return Location.parse(url.text()).isPresent() && find(url).isEmpty();
    }

    private CachedSchema entryFor(Location location, SchemaSource.Url url) {
        CachedSchema entry = entries.getIfPresent(location);
        if (entry == null) {
            CachedSchema fresh = new CachedSchema(location, url, ticker.read());
            entry = entries.asMap().putIfAbsent(location, fresh);
            if (entry == null) {
                entry = fresh;
                readInBackground(fresh);
            }
        }
        entry.use(ticker.read());
        return entry;
    }

    /** Starts the reads that are due. A background task calls it several times a second. */
    void recheck() {
        var eviction = entries.policy().eviction().orElseThrow();
        eviction.setMaximum(memory.limitWhenHolding(eviction.weightedSize().orElseThrow()));
        AllowedRoots roots = roots();
        roots.folders().forEach(this::warmUp);
        long now = ticker.read();
        for (CachedSchema entry : all()) {
            long sinceRead = now - entry.readStartedAt();
            if (!roots.cover(entry.location()) || now - entry.usedAt() > KEPT_UNUSED.toNanos()) {
                entries.invalidate(entry.location());
            } else if (!entry.isBeingRead()
                    && sinceRead >= policy.get().recheck().toNanos()) {
                readInBackground(entry);
            } else if (entry.isBeingRead()
                    && sinceRead >= READ_TIMEOUT.toNanos()
                    && entry.state().problem().isEmpty()) {
                fail(entry, state -> state.unreachable(noAnswer()));
            }
        }
    }

    /** Loads Hadoop early, because that takes seconds that the first caller should not have to wait. */
    @SuppressWarnings("FutureReturnValueIgnored") // A real read reports the same failure.
    private void warmUp(Location root) {
        if (!root.isHttp() && !root.isLocal() && warmedUp.add(root.server())) {
            threads.submit(root, () -> hadoop.fileSystem(root).exists(HadoopFileSystems.path(root)));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A read records its own failure.
    private void readInBackground(CachedSchema entry) {
        startRead(entry);
    }

    private CompletableFuture<FileState> startRead(CachedSchema entry) {
        return entry.readAgain(
                ticker::read,
                () -> threads.submit(entry.location(), () -> read(entry)).exceptionally(failure -> {
                    // Nothing is served for a file that now leads outside the roots, so clients read it themselves.
                    return fail(
                            entry,
                            state -> failure instanceof AllowedRoots.OutsideException
                                    ? FileState.OUTSIDE
                                    : failure instanceof InvalidSchemaException invalid
                                            ? state.holding(invalid)
                                            : state.unreachable("cannot be read: " + FailureText.describe(failure)));
                }));
    }

    private FileState read(CachedSchema entry) throws IOException, InvalidSchemaException {
        FileState known = entry.state();
        SmallFiles.Content content =
                files.readIfChanged(entry.location(), roots(), known.stamp()).orElse(null);
        AvroSchema schema = content == null ? known.schema() : entry.parse(content.bytes());
        FileState fresh =
                new FileState(schema, content == null ? known.stamp() : content.stamp(), "", false, clock.instant());
        entry.update(before -> fresh);
        boolean changed = !Objects.equals(schema, known.schema());
        metrics.counter(SchemaMetrics.SCHEMA_CHECKS, changed ? RecheckResult.CHANGED : RecheckResult.UNCHANGED)
                .mark();
        if (changed && schema != null) {
            entries.asMap().replace(entry.location(), entry, entry); // This makes the cache weigh the entry again.
            listeners.forEach(listener -> listener.accept(entry.location(), fresh));
        }
        return fresh;
    }

    private FileState fail(CachedSchema entry, UnaryOperator<FileState> change) {
        metrics.counter(SchemaMetrics.SCHEMA_CHECKS, RecheckResult.FAILED).mark();
        Optional<SchemaVersion> lastGood =
                entry.state().schema() == null ? history.lastFrom(entry.sources()) : Optional.empty();
        FileState before = entry.update(
                state -> lastGood.map(change.apply(state)::recalling).orElseGet(() -> change.apply(state)));
        FileState after = entry.state();
        if (lastGood.isPresent()) {
            entries.asMap().replace(entry.location(), entry, entry); // This makes the cache weigh the entry again.
        }
        if (!after.problem().equals(before.problem())) {
            log.warn("The schema at " + entry.location() + " " + after.problem()
                    + (after.schema() == null
                            ? ". Clients are left to read it themselves"
                            : ". Its last good version stays in service"));
        }
        return after;
    }

    private static String noAnswer() {
        return "cannot be read: its server has not answered for " + Values.format(READ_TIMEOUT);
    }

    private AllowedRoots roots() {
        return AllowedRoots.below(
                policy.get().roots().stream().map(hadoop::qualify).toList());
    }

    List<Location> rootFolders() {
        return policy.get().roots();
    }

    boolean hasRoots() {
        return !policy.get().roots().isEmpty();
    }

    @Override
    public void close() {
        threads.close();
    }
}
