package io.hmsguard.freshness;

import com.google.common.base.CharMatcher;
import io.hmsguard.freshness.FileFindings.FileFinding;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import io.hmsguard.warehouse.FileNames;
import io.hmsguard.warehouse.Layout;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * One pass over some of a table's folders. Polls, sweeps and notices all come to this: list a folder, and compare it
 * with what is stored. So a notice is only a hint, a repeat finds nothing, and whatever one way misses another finds.
 *
 * <p>On HDFS and local disks a folder's time changes when a name in it does, so a folder with the stored time is not
 * listed again. An append or a truncation leaves that time as it is, so a sweep lists the active folders anyway, and a
 * share of the others. A folder is stored after those below it, so that a pass that dies halfway hides nothing from the
 * next.
 */
final class FolderScan {
    /** The reason for a scan. */
    enum ScanKind {
        POLL,
        SWEEP,
        NOTICE,
        /** The scan looks again at folders that have been reported. */
        RECHECK
    }

    static final Duration ACTIVE_FOR = Duration.ofHours(2);

    /** HDFS and S3 list this many entries in one call, which is the cheapest way to see the times of all subfolders. */
    private static final int ONE_PAGE = 1000;

    private static final int BATCH = 500;
    private static final int OTHERS_TRIED = 5;
    private static final int RELISTED_PER_SWEEP = 200;

    /** A table written this shortly before the guard watched it gets one refresh, since Impala may be behind. */
    private static final Duration CATCHES_UP_ON = Duration.ofDays(1);

    /** That refresh waits, so that new rolls go first when thousands of tables come under a rule. */
    private static final Duration CATCHES_UP_AFTER = Duration.ofMinutes(1);

    private final Store store;
    private final RefreshQueue queue;
    private final Metrics metrics;
    private final InstantSource clock;
    private final WatchedTable table;
    private final FolderTasks jobs;
    private final ScanKind purpose;
    private final FolderReader reader;
    private final Layout layout;
    private final boolean swept;

    /** A poll records the folders whose time it saw in their parent's listing, and those that it listed. */
    private final Set<String> seen = new HashSet<>();

    private final Set<String> listed = new HashSet<>();
    private final List<FolderListing> unsaved = new ArrayList<>();
    private SweepSample relisted = SweepSample.NONE;
    private boolean caughtUp;
    private boolean walksAll;
    private long requests;
    private @Nullable List<String> othersToTry;

    FolderScan(
            Store store,
            RefreshQueue queue,
            Metrics metrics,
            InstantSource clock,
            WatchedTable table,
            FolderTasks jobs,
            FolderReader reader,
            ScanKind purpose) {
        this.store = store;
        this.queue = queue;
        this.metrics = metrics;
        this.clock = clock;
        this.table = table;
        this.jobs = jobs;
        this.swept = jobs.swept;
        this.purpose = purpose;
        this.reader = reader;
        this.layout = table.layout();
    }

    FolderReader reader() {
        return reader;
    }

    /** Returns how many requests its listings took. */
    long sweep() throws IOException {
        walksAll = true;
        long folders = store.read(handle -> new FolderTable(handle, table.name).count());
        relisted = SweepSample.of(
                folders, RELISTED_PER_SWEEP, jobs.sweepInterval(table.rule, reader.root()), clock.millis());
        for (String top : store.read(handle -> tops(handle, Integer.MAX_VALUE))) {
            FolderState known = stored(top);
            long modified = reader.timeOf(top);
            if (top.isEmpty() || needsListing(known, modified)) {
                visit(top, modified, known, "");
            }
        }
        finishSweep();
        return requests;
    }

    /** A folder that came by a notice may have gone with its parent, which no listing from the top would show. */
    void finishSweep() throws IOException {
        save();
        if (jobs.isInside()) {
            for (FolderState folder : store.read(handle -> new FolderTable(handle, table.name).detached())) {
                visit(folder.path(), reader.timeOf(folder.path()), folder, "");
            }
        }
        finish();
    }

    /** Checks the active and the newest folders and their ancestors, so the cost does not grow with the table. */
    void poll() throws IOException {
        Instant activeSince = clock.instant().minus(ACTIVE_FOR);
        SortedMap<String, Optional<FolderState>> folders = store.read(handle -> worthPolling(handle, activeSince));
        for (Map.Entry<String, Optional<FolderState>> entry : folders.entrySet()) {
            String path = entry.getKey();
            FolderState stored = entry.getValue().orElse(null);
            // A local file can be seen growing only by listing it, which costs little.
            boolean listAnyway = stored == null
                    || !stored.settled()
                    || !reader.timesTell()
                    || (path.isEmpty() && stored.subfolders() <= ONE_PAGE)
                    || (reader.root().isLocal() && stored.subfolders() == 0);
            if (!seen.contains(path) || (listAnyway && !listed.contains(path))) {
                long modified = reader.timeOf(path);
                if (listAnyway || (stored != null && stored.modified() != modified)) {
                    visit(path, modified, stored, "");
                }
            }
        }
        finish();
    }

    /** Returns how many requests its listings took. */
    long follow(List<FolderNotices.Notice> notices) throws IOException {
        for (FolderNotices.Notice notice : notices) {
            if (isWatched(notice.folder())) {
                visit(notice.folder(), reader.timeOf(notice.folder()), stored(notice.folder()), notice.file());
            }
        }
        finish();
        return requests;
    }

    /** Lists the folder and the unseen ones below it, unless this poll has done so already. */
    void look(String path) throws IOException {
        if (!listed.contains(path)) {
            save();
            visit(path, reader.timeOf(path), stored(path), "");
        }
    }

    /**
     * Takes a folder's part of a listing of the whole table, after those below it. That listing may be minutes old by
     * now, so a change is believed only once the folder has been listed on its own.
     */
    void compare(String path, FileStatus[] entries, long listedAt) throws IOException {
        FolderState stored = stored(path);
        Set<String> subfolders = subfoldersIn(path, entries).keySet();
        FolderListing listing = reader.describe(path, listedAt, 0, entries, subfolders.size(), stored, "");
        FolderState after = FolderState.after(stored, listing, reader.newSince(), swept);
        boolean unchanged = stored == null
                ? !swept && after.pending() == FolderState.PendingChange.NOTHING
                : after.isAsGoodAs(stored)
                        && (subfolders.isEmpty()
                                || subfolders.containsAll(childrenOf(path).keySet()));
        if (unchanged) {
            table.findings.remove(FileFinding.of(FileFindings.FileProblem.UNREADABLE, path));
            table.findings.remove(FileFindings.NO_FOLDER);
            queue(listing, stored);
        } else {
            look(path);
        }
    }

    /** Returns whether a folder is one that queries read, given that its parent is. */
    boolean isWalked(String path) throws StoreException {
        return !FileNames.isHiddenFolder(FileNames.nameOf(path)) && FolderTable.canHold(path) && isWatched(path);
    }

    /** Returns whether the folder lies above the partitions, where queries read no file. */
    boolean isAbovePartitions(String path) {
        return jobs.isInside() && (path.isEmpty() ? 0 : 1 + CharMatcher.is('/').countIn(path)) < layout.depth();
    }

    private Map<String, Long> subfoldersIn(String path, FileStatus[] entries) throws StoreException {
        Map<String, Long> subfolders = new LinkedHashMap<>();
        for (FileStatus entry : entries) {
            String child = FileNames.join(path, entry.getPath().getName());
            if (entry.isDirectory() && isWalked(child)) {
                subfolders.put(child, entry.getModificationTime());
            }
        }
        return subfolders;
    }

    private Map<String, FolderState> childrenOf(String path) throws StoreException {
        return store.read(handle -> new FolderTable(handle, table.name).childrenOf(path));
    }

    /** Returns where walks begin: the table's location, or the partitions outside it, newest first. */
    List<String> tops(Handle handle, int max) {
        return jobs.isInside() ? List.of("") : new PartitionTable(handle, table.name).foldersOn(jobs.server, max);
    }

    private boolean isWatched(String path) throws StoreException {
        return jobs.isInside()
                ? !layout.isTooDeep(path)
                : !store.read(handle -> new PartitionTable(handle, table.name).reading(path))
                        .isEmpty();
    }

    private SortedMap<String, Optional<FolderState>> worthPolling(Handle handle, Instant activeSince) {
        FolderTable stored = new FolderTable(handle, table.name);
        SortedMap<String, Optional<FolderState>> folders = new TreeMap<>();
        stored.worthPolling(jobs.server, activeSince)
                .forEach(folder -> folders.put(folder.path(), Optional.of(folder)));
        for (String path : List.copyOf(folders.keySet())) {
            FolderPaths.upFrom(path).forEach(above -> folders.computeIfAbsent(above, stored::find));
        }
        if (!jobs.isInside()) {
            folders.values().removeIf(Optional::isEmpty); // The table does not own a partition's ancestors.
        }
        tops(handle, FolderTable.NEWEST).forEach(top -> folders.computeIfAbsent(top, stored::find));
        return folders;
    }

    private void visit(String path, long modified, @Nullable FolderState stored, String noticed) throws IOException {
        long listedAt = clock.millis();
        requests++;
        FileStatus[] entries;
        try {
            entries = modified == FolderListing.GONE ? null : list(path).orElse(null);
        } catch (FolderReader.UnreadableFolderException e) {
            table.findings.add(FileFinding.of(FileFindings.FileProblem.UNREADABLE, path));
            return;
        }
        table.findings.remove(FileFinding.of(FileFindings.FileProblem.UNREADABLE, path));
        // A table whose partitions lie elsewhere needs no folder of its own.
        if (entries != null || !table.outside.isEmpty()) {
            table.findings.remove(FileFindings.NO_FOLDER);
        } else if (path.isEmpty()) {
            table.findings.add(FileFindings.NO_FOLDER);
        }
        if (entries == null) {
            forget(path, listedAt);
            return;
        }
        remember(listed, path);
        requests += entries.length / ONE_PAGE;
        Map<String, Long> subfolders = subfoldersIn(path, entries);
        FolderListing listing = reader.describe(path, listedAt, modified, entries, subfolders.size(), stored, noticed);
        if (!subfolders.isEmpty() || (stored != null && stored.subfolders() > 0)) {
            descend(path, subfolders, listedAt);
        }
        queue(listing, stored);
    }

    /** A store refuses wrong credentials just as it does one closed folder, so other folders must tell which it is. */
    private Optional<FileStatus[]> list(String path) throws IOException {
        try {
            return reader.list(path);
        } catch (FolderReader.UnreadableFolderException e) {
            if (!reader.root().isObjectStore() || !(e.getCause() instanceof AccessDeniedException refusal)) {
                throw e;
            }
            for (String other : othersToTry()) {
                if (reader.mayList(other)) {
                    return reader.list(path); // The credentials may have been mended in between.
                }
            }
            throw refusal;
        }
    }

    /** These are spread from the newest to the oldest, since neighbours are likely to be closed together. */
    private List<String> othersToTry() throws StoreException {
        if (othersToTry == null) {
            List<String> all = store.read(handle -> tops(handle, Integer.MAX_VALUE));
            othersToTry = IntStream.range(0, all.isEmpty() ? 0 : OTHERS_TRIED)
                    .mapToObj(i -> all.get(i * (all.size() - 1) / (OTHERS_TRIED - 1)))
                    .distinct()
                    .toList();
        }
        return othersToTry;
    }

    private void descend(String path, Map<String, Long> subfolders, long listedAt) throws IOException {
        Map<String, FolderState> stored = childrenOf(path);
        for (Map.Entry<String, Long> child : subfolders.entrySet()) {
            FolderState known = stored.remove(child.getKey());
            remember(seen, child.getKey());
            if (needsListing(known, child.getValue())) {
                visit(child.getKey(), child.getValue(), known, "");
            }
        }
        for (String vanished : stored.keySet()) {
            forget(vanished, listedAt);
        }
    }

    private boolean needsListing(@Nullable FolderState known, long modified) {
        if (known == null
                || known.modified() == FolderListing.GONE
                || (reader.timesTell() && known.modified() != modified)) {
            return true;
        }
        boolean mayHaveGrown = known.keys().length > 0
                && (known.activeAt() > clock.millis() - ACTIVE_FOR.toMillis()
                        || relisted.includes(PartitionTable.hash(known.path())));
        return walksAll && (known.subfolders() > 0 || !known.settled() || !reader.timesTell() || mayHaveGrown);
    }

    private void remember(Set<String> paths, String path) {
        if (purpose == ScanKind.POLL) {
            paths.add(path);
        }
    }

    private void forget(String path, long listedAt) throws StoreException {
        for (FolderState folder : store.read(handle -> new FolderTable(handle, table.name).treeOf(path))) {
            queue(FolderListing.ofNothing(folder.path(), listedAt), folder);
        }
    }

    private void queue(FolderListing listing, @Nullable FolderState stored) throws StoreException {
        FolderState after = FolderState.after(stored, listing, reader.newSince(), swept);
        reportFaultyFiles(stored, after);
        if (stored == null || !after.isAsGoodAs(stored)) {
            unsaved.add(listing);
        }
        if (after.pending() != FolderState.PendingChange.NOTHING || unsaved.size() >= BATCH) {
            save();
        }
    }

    private void reportFaultyFiles(@Nullable FolderState before, FolderState after) {
        List<FileFinding> faults = after.faultyFiles(clock.instant().minus(table.rule.stuckAfter()))
                .toList();
        if (before != null) {
            before.faultyFiles(clock.instant())
                    .filter(fault -> !faults.contains(fault))
                    .forEach(table.findings::remove);
        }
        faults.forEach(table.findings::add);
    }

    /** Other scans run meanwhile, so each listing is compared again with what is stored by now. */
    private void save() throws StoreException {
        if (unsaved.isEmpty()) {
            return;
        }
        long rolls = store.update(handle -> {
            FolderTable folders = new FolderTable(handle, table.name);
            return table.isStoredIn(handle)
                    ? unsaved.stream()
                            .mapToLong(listing -> save(folders, listing))
                            .sum()
                    : 0L;
        });
        metrics.counter(FreshnessMetrics.ROLLS, purpose).mark(rolls);
        if (unsaved.stream()
                .map(FolderListing::inUse)
                .anyMatch(file -> file != null && FileNames.isVisible(file.name()))) {
            jobs.mayHaveOpenFiles = true;
        }
        unsaved.clear();
    }

    /** Returns how many files are new. */
    private long save(FolderTable folders, FolderListing listing) {
        FolderState before = folders.find(listing.path()).orElse(null);
        if (before != null && before.listedAt() > listing.listedAt() && before.listedAt() <= clock.millis()) {
            return 0;
        }
        FolderState after = FolderState.after(before, listing, reader.newSince(), swept);
        folders.save(after);
        if (before == null && after.pending() == FolderState.PendingChange.NOTHING) {
            catchUpOn(listing, folders.handle());
        }
        if (after.rolledAt() == (before == null ? 0 : before.rolledAt())) {
            return 0;
        }
        WatchedTableRows.setLastRoll(folders.handle(), table.name, Instant.ofEpochMilli(listing.listedAt()));
        return Math.max(
                1,
                listing.files().stream()
                        .filter(file -> before == null ? file.modified() >= reader.newSince() : !before.holds(file))
                        .count());
    }

    private void catchUpOn(FolderListing old, Handle handle) {
        long lately = reader.newSince() - CATCHES_UP_ON.toMillis();
        if (!caughtUp && old.files().stream().anyMatch(file -> file.modified() >= lately)) {
            caughtUp = true;
            queue.addForLater(
                    handle, Effect.on(table.name, Effect.Kind.TABLE), RefreshCause.CATCH_UP, CATCHES_UP_AFTER);
        }
    }

    void finish() throws StoreException {
        save();
        metrics.counter(FreshnessMetrics.SCANS, purpose).mark();
    }

    private @Nullable FolderState stored(String path) throws StoreException {
        return store.read(handle -> new FolderTable(handle, table.name).find(path))
                .orElse(null);
    }
}
