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
 * Schemas by URL. A caller gets the last good one at once; files are read and rechecked on other threads, one look at
 * a time for each URL. A file that turns bad or unreachable changes nothing but the warning.
 */
public final class SchemaCache implements AutoCloseable {
    /** How a lookup went. */
    enum LookupResult {
        HIT,
        MISS,
        OUTSIDE_ROOTS
    }

    /** What a look at a file found. */
    enum RecheckResult {
        CHANGED,
        UNCHANGED,
        FAILED
    }

    /** After this long without an answer, a file counts as unreachable. */
    static final Duration PATIENCE = Duration.ofSeconds(10);

    private static final Duration KEPT_UNUSED = Duration.ofHours(24);

    /** Each URL is also a call to its server at every recheck. */
    private static final int MAX_URLS = 10_000;

    private final MemoryBudget.CacheShare memory = MemoryBudget.HEAP.addCache(6, Long.MAX_VALUE);
    private final Supplier<SchemaPolicy> policy;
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
            HadoopFileSystems hadoop,
            Metrics metrics,
            InstantSource clock,
            Ticker ticker) {
        this.policy = policy;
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

    /** Never blocks. Empty if the URL is outside the roots; else its file is cached, or on its way. */
    Optional<CachedSchema> find(SchemaSource.Url url) {
        AllowedRoots roots = roots();
        return Location.parse(url.text())
                .map(hadoop::qualify)
                .filter(roots::cover)
                .map(this::entryFor);
    }

    /** The schema to serve to a caller. */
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

    /** What the file holds now. Blocks, but not for longer than {@link #PATIENCE}. */
    FileState readNow(CachedSchema entry) {
        return look(entry)
                .copy()
                .completeOnTimeout(entry.state().unreachable(noAnswer()), PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** The name of the checksum file that keeps Hadoop from reading it, if there is one. Blocks for a local read. */
    Optional<String> staleChecksumOf(SchemaSource.Url url) {
        return find(url).flatMap(entry -> files.staleChecksumOf(entry.location()));
    }

    /** Whether it is a URL that the guard could read, if it were below the roots. */
    boolean isOutsideRoots(SchemaSource.Url url) {
        return Location.parse(url.text()).isPresent() && find(url).isEmpty();
    }

    private CachedSchema entryFor(Location location) {
        CachedSchema entry = entries.getIfPresent(location);
        if (entry == null) {
            CachedSchema fresh = new CachedSchema(location, ticker.read());
            entry = entries.asMap().putIfAbsent(location, fresh);
            if (entry == null) {
                entry = fresh;
                lookInBackground(fresh);
            }
        }
        entry.use(ticker.read());
        return entry;
    }

    /** Starts the looks that are due. Its owner calls it several times a second. */
    void recheck() {
        var eviction = entries.policy().eviction().orElseThrow();
        eviction.setMaximum(memory.limitWhenHolding(eviction.weightedSize().orElseThrow()));
        AllowedRoots roots = roots();
        roots.folders().forEach(this::warmUp);
        long now = ticker.read();
        for (CachedSchema entry : all()) {
            long sinceLook = now - entry.lookedAt();
            if (!roots.cover(entry.location()) || now - entry.usedAt() > KEPT_UNUSED.toNanos()) {
                entries.invalidate(entry.location());
            } else if (!entry.isBeingLookedAt()
                    && sinceLook >= policy.get().recheck().toNanos()) {
                lookInBackground(entry);
            } else if (entry.isBeingLookedAt()
                    && sinceLook >= PATIENCE.toNanos()
                    && entry.state().problem().isEmpty()) {
                fail(entry, state -> state.unreachable(noAnswer()));
            }
        }
    }

    /** Loading Hadoop takes seconds, which the first caller should not have to wait. */
    @SuppressWarnings("FutureReturnValueIgnored") // a real read reports the same failure
    private void warmUp(Location root) {
        if (!root.isHttp() && !root.isLocal() && warmedUp.add(root.server())) {
            threads.submit(root, () -> hadoop.fileSystem(root).exists(HadoopFileSystems.path(root)));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // a look records its own failure
    private void lookInBackground(CachedSchema entry) {
        look(entry);
    }

    private CompletableFuture<FileState> look(CachedSchema entry) {
        return entry.lookAgain(
                ticker::read,
                () -> threads.submit(entry.location(), () -> read(entry)).exceptionally(failure -> {
                    // A file that now leads outside the roots is the client's business, so nothing is served for it.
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
            entries.asMap().replace(entry.location(), entry, entry); // weighs it again
            listeners.forEach(listener -> listener.accept(entry.location(), fresh));
        }
        return fresh;
    }

    private FileState fail(CachedSchema entry, UnaryOperator<FileState> change) {
        metrics.counter(SchemaMetrics.SCHEMA_CHECKS, RecheckResult.FAILED).mark();
        FileState before = entry.update(change);
        FileState after = change.apply(before);
        if (!after.problem().equals(before.problem())) {
            log.warn("The schema at " + entry.location() + " " + after.problem()
                    + (after.schema() == null
                            ? ". Clients are left to read it themselves"
                            : ". Its last good version stays in service"));
        }
        return after;
    }

    private static String noAnswer() {
        return "cannot be read: its server has not answered for " + Values.format(PATIENCE);
    }

    private AllowedRoots roots() {
        return AllowedRoots.below(
                policy.get().roots().stream().map(hadoop::qualify).toList());
    }

    boolean hasRoots() {
        return !policy.get().roots().isEmpty();
    }

    @Override
    public void close() {
        threads.close();
    }
}
