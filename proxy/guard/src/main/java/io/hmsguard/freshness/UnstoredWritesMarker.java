package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import com.google.common.io.MoreFiles;
import io.hmsguard.files.FailureText;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.UUID;

/**
 * The evidence that this guard may know of writes that are not stored yet. No client waits for the store, so the
 * evidence is left before the first call, and only a clean stop removes it. {@link CrashRecovery} acts on what remains.
 *
 * <p>It is a row in the store, which a guard of a fleet renews every second. While that row cannot be written, it is an
 * empty file in the state folder, which the next guard to start there finds.
 */
final class UnstoredWritesMarker {
    static final Checkpoints ROWS = new Checkpoints("run");

    private static final String FILE_PREFIX = "unrecorded-run-";
    private static final Duration RENEWAL = Duration.ofSeconds(1);

    /** In an outage this long, another guard can start, take a write and vanish with its disk, leaving no evidence. */
    private static final Duration LONG_OUTAGE = Duration.ofSeconds(3);

    private enum MarkerState {
        NEW,
        STARTING,
        RECORDED,
        CUT_OFF,
        ENDED
    }

    private final String id = UUID.randomUUID().toString();
    private final Store store;
    private final RefreshQueue queue;
    private final ThrottledLog log;
    private final InstantSource clock;
    private final Ticker ticker;
    private final boolean inFleet;
    private final Path folder;
    private final Path file;
    private MarkerState state = MarkerState.NEW;
    private List<Path> earlierFiles = List.of();
    private boolean hasRow;
    private long renewedAt;

    UnstoredWritesMarker(
            Store store,
            RefreshQueue queue,
            ThrottledLog log,
            InstantSource clock,
            Ticker ticker,
            boolean inFleet,
            Path stateFolder) {
        this.store = store;
        this.queue = queue;
        this.log = log;
        this.clock = clock;
        this.ticker = ticker;
        this.inFleet = inFleet;
        this.folder = stateFolder;
        this.file = stateFolder.resolve(FILE_PREFIX + id);
    }

    String id() {
        return id;
    }

    /** Must be called before the first client is served, and does not wait for the store. */
    synchronized void start() {
        if (state == MarkerState.NEW && queue.used()) {
            state = MarkerState.STARTING;
            renewedAt = ticker.read();
            onDisk(() -> {
                Files.createDirectories(folder);
                earlierFiles = MoreFiles.listFiles(folder).stream()
                        .filter(found -> found.getFileName().toString().startsWith(FILE_PREFIX))
                        .toList();
                MoreFiles.touch(file);
            });
        }
    }

    /** Writes the row, if that is due. */
    synchronized void renew() throws StoreException {
        start();
        Duration sinceRenewal = Duration.ofNanos(ticker.read() - renewedAt);
        boolean due =
                switch (state) {
                    case NEW, ENDED -> false;
                    case STARTING, CUT_OFF -> true;
                    case RECORDED -> inFleet && sinceRenewal.compareTo(RENEWAL) >= 0;
                };
        if (!due) {
            return;
        }
        try {
            record(inFleet && state == MarkerState.CUT_OFF && sinceRenewal.compareTo(LONG_OUTAGE) >= 0);
        } catch (StoreException e) {
            if (state == MarkerState.RECORDED) {
                onDisk(() -> MoreFiles.touch(file));
            }
            state = MarkerState.CUT_OFF;
            throw e;
        }
        if (state != MarkerState.RECORDED) {
            earlierFiles.forEach(this::delete);
            earlierFiles = List.of();
            delete(file);
        }
        state = MarkerState.RECORDED;
        hasRow = true;
        renewedAt = ticker.read();
    }

    private void record(boolean afterLongOutage) throws StoreException {
        Instant now = clock.instant();
        store.write(handle -> {
            ROWS.set(handle, id, now.toEpochMilli());
            if (!earlierFiles.isEmpty()) {
                CrashRecovery.schedule(handle, now);
            } else if (afterLongOutage) {
                // The writes that the remaining guards know of go first.
                CrashRecovery.schedule(handle, now.plus(CrashRecovery.LONGEST_SILENCE));
            }
        });
    }

    /** Must be called only when no write is under way and all writes are stored. */
    synchronized void endCleanly() throws StoreException {
        state = MarkerState.ENDED;
        delete(file);
        if (hasRow) {
            store.write(handle -> ROWS.remove(handle, id));
        }
    }

    private void delete(Path path) {
        if (Files.exists(path)) {
            onDisk(() -> Files.delete(path));
        }
    }

    private interface DiskWork {
        void run() throws IOException;
    }

    private void onDisk(DiskWork work) {
        try {
            work.run();
        } catch (IOException e) {
            log.warn("Cannot write to " + folder + ", so a crash while the store is away could lose a refresh: "
                    + FailureText.describe(e) + ". Check state-dir");
        }
    }
}
