package io.hmsguard.freshness;

import io.hmsguard.config.Location;
import io.hmsguard.files.Hadoop;
import io.hmsguard.metrics.Metric;
import io.hmsguard.store.StoreException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/**
 * One pass over some of a table's folders. Polls, sweeps and notices all come to this: list a folder, and compare it
 * with what is stored. So a notice is only a hint, a repeat finds nothing, and whatever one way misses another finds.
 *
 * <p>On HDFS and local disks a folder's time changes when a name in it does, so a folder with the stored time is not
 * listed again. A folder is stored after those below it, so that a pass that dies halfway hides nothing from the next.
 */
final class Scan {
    /** What a pass is for. */
    enum Purpose {
        POLL,
        SWEEP,
        NOTICE
    }

    private static final Duration ACTIVE_FOR = Duration.ofHours(2);

    /** A change within the same tick of a file system's clock leaves a folder's time as it is. */
    private static final long TICK_MILLIS = 2000;

    /** What HDFS lists in one call. Up to this, listing the table's folder is the cheapest way to see all its children's times. */
    private static final int ONE_PAGE = 1000;

    private static final int BATCH = 500;

    private final Context context;
    private final WatchedTable table;
    private final Location root;
    private final Purpose purpose;
    private final FileSystem files;
    private final Layout layout;
    private final boolean timesTell;

    /** In a poll: the folders whose time it has seen in their parent's listing, and those that it has listed. */
    private final Set<String> seen = new HashSet<>();

    private final Set<String> listed = new HashSet<>();
    private final List<Listing> unsaved = new ArrayList<>();

    Scan(Context context, WatchedTable table, Location root, Purpose purpose) throws IOException {
        this.context = context;
        this.table = table;
        this.root = root;
        this.purpose = purpose;
        this.files = context.hadoop().fileSystem(root);
        this.layout = table.layout();
        this.timesTell = root.isLocal() || files instanceof DistributedFileSystem;
    }

    void sweep() throws IOException {
        visit("", timeOf(""), stored(""), "");
        finish();
    }

    /** Looks at active folders, the newest ones, and those above them. Its cost does not follow the table's size. */
    void poll() throws IOException {
        Instant activeSince = context.clock().instant().minus(ACTIVE_FOR);
        SortedMap<String, Optional<Folder>> folders =
                context.store().read(handle -> withAncestors(new FolderTable(handle, table.name), activeSince));
        for (Map.Entry<String, Optional<Folder>> entry : folders.entrySet()) {
            String path = entry.getKey();
            Folder stored = entry.getValue().orElse(null);
            // A local file can be seen growing only by listing it, which costs little.
            boolean listAnyway = stored == null
                    || !stored.settled()
                    || !timesTell
                    || (path.isEmpty() && stored.subfolders() <= ONE_PAGE)
                    || (root.isLocal() && stored.subfolders() == 0);
            if (!seen.contains(path) || (listAnyway && !listed.contains(path))) {
                long modified = timeOf(path);
                if (listAnyway || (stored != null && stored.modified() != modified)) {
                    visit(path, modified, stored, "");
                }
            }
        }
        finish();
    }

    /** Each notice is a folder, and the name that is said to be new in it. */
    void follow(List<Notices.Notice> notices) throws IOException {
        for (Notices.Notice notice : notices) {
            if (!layout.isTooDeep(notice.folder())) {
                visit(notice.folder(), timeOf(notice.folder()), stored(notice.folder()), notice.file());
            }
        }
        finish();
    }

    private static SortedMap<String, Optional<Folder>> withAncestors(FolderTable stored, Instant activeSince) {
        SortedMap<String, Optional<Folder>> folders = new TreeMap<>();
        stored.worthPolling(activeSince).forEach(folder -> folders.put(folder.path(), Optional.of(folder)));
        for (String path : List.copyOf(folders.keySet())) {
            for (String above = FileNames.parentOf(path); !above.isEmpty(); above = FileNames.parentOf(above)) {
                folders.computeIfAbsent(above, stored::find);
            }
        }
        folders.computeIfAbsent("", stored::find);
        return folders;
    }

    private void visit(String path, long modified, @Nullable Folder stored, String noticed) throws IOException {
        long listedAt = context.clock().millis();
        FileStatus[] entries;
        try {
            entries = modified == Listing.GONE ? null : files.listStatus(locate(path));
        } catch (FileNotFoundException e) {
            entries = null;
        } catch (IOException | IllegalArgumentException e) {
            // Such a folder must not hide the others. Any other failure is the file system's, and ends the pass.
            boolean ownFault = e instanceof AccessControlException
                    || e instanceof AccessDeniedException
                    || e instanceof IllegalArgumentException
                    || root.isLocal();
            if (path.isEmpty() || !ownFault) {
                throw e;
            }
            table.findings.add(new Findings.Item(Findings.Kind.UNREADABLE, path));
            return;
        }
        table.findings.remove(new Findings.Item(Findings.Kind.UNREADABLE, path));
        if (entries == null) {
            forget(path, listedAt);
            return;
        }
        remember(listed, path);
        Map<String, Long> subfolders = new LinkedHashMap<>();
        for (FileStatus entry : entries) {
            String child = FileNames.join(path, entry.getPath().getName());
            if (entry.isDirectory()
                    && !FileNames.isHiddenFolder(entry.getPath().getName())
                    && !layout.isTooDeep(child)) {
                subfolders.put(child, entry.getModificationTime());
            }
        }
        Listing listing = describe(path, listedAt, modified, entries, subfolders.size(), stored, noticed);
        if (!subfolders.isEmpty() || (stored != null && stored.subfolders() > 0)) {
            descend(path, subfolders, listedAt);
        }
        queue(listing, stored);
    }

    private void descend(String path, Map<String, Long> subfolders, long listedAt) throws IOException {
        Map<String, Folder> stored =
                context.store().read(handle -> new FolderTable(handle, table.name).childrenOf(path));
        for (Map.Entry<String, Long> child : subfolders.entrySet()) {
            Folder known = stored.remove(child.getKey());
            remember(seen, child.getKey());
            if (known == null
                    || (timesTell && known.modified() != child.getValue())
                    || (purpose == Purpose.SWEEP && (known.subfolders() > 0 || !known.settled() || !timesTell))) {
                visit(child.getKey(), child.getValue(), known, "");
            }
        }
        for (String vanished : stored.keySet()) {
            forget(vanished, listedAt);
        }
    }

    private void remember(Set<String> paths, String path) {
        if (purpose == Purpose.POLL) {
            paths.add(path);
        }
    }

    private void forget(String path, long listedAt) throws StoreException {
        for (Folder folder : context.store().read(handle -> new FolderTable(handle, table.name).treeOf(path))) {
            queue(Listing.ofNothing(folder.path(), listedAt), folder);
        }
    }

    private Listing describe(
            String path,
            long listedAt,
            long modified,
            FileStatus[] entries,
            int subfolders,
            @Nullable Folder stored,
            String noticed)
            throws IOException {
        List<Listing.File> readable = new ArrayList<>();
        Listing.File inUse = null;
        String empty = "";
        for (FileStatus entry : entries) {
            Listing.File file =
                    new Listing.File(entry.getPath().getName(), entry.getLen(), entry.getModificationTime());
            if (entry.isDirectory()) {
                continue;
            }
            boolean visible = FileNames.isVisible(file.name());
            boolean isNew = stored == null ? file.modified() >= table.newSince() : !stored.holds(file);
            if (FileNames.isInUse(file.name()) || (visible && isNew && isOpen(entry))) {
                inUse = inUse == null || file.modified() < inUse.modified() ? file : inUse;
            } else if (visible && file.length() == 0) {
                empty = file.name();
            } else if (visible) {
                readable.add(file);
            }
        }
        // An object store has no time for a folder, and may give the present one.
        long time = timesTell
                ? modified
                : readable.stream().mapToLong(Listing.File::modified).max().orElse(0);
        boolean settled = inUse == null && empty.isEmpty() && listedAt - time > TICK_MILLIS;
        return new Listing(path, listedAt, time, settled, subfolders, readable, inUse, empty, noticed);
    }

    /** A writer that renames nothing gives a file its final name from the start. Only HDFS can tell. */
    private boolean isOpen(FileStatus file) throws IOException {
        try {
            return files instanceof DistributedFileSystem hdfs && !hdfs.isFileClosed(file.getPath());
        } catch (FileNotFoundException gone) {
            return false;
        }
    }

    private void queue(Listing listing, @Nullable Folder stored) throws StoreException {
        Folder after = Folder.after(stored, listing, table);
        reportFaultyFiles(stored, after);
        if (stored == null || !after.isAsGoodAs(stored)) {
            unsaved.add(listing);
        }
        if (after.pending() != Folder.Pending.NOTHING || unsaved.size() >= BATCH) {
            save();
        }
    }

    private void reportFaultyFiles(@Nullable Folder before, Folder after) {
        List<Findings.Item> faults = after.faultyFiles(context.clock().instant().minus(table.rule.stuckAfter()))
                .toList();
        if (before != null) {
            before.faultyFiles(context.clock().instant())
                    .filter(fault -> !faults.contains(fault))
                    .forEach(table.findings::remove);
        }
        faults.forEach(table.findings::add);
    }

    /** Other passes run meanwhile, so each listing is compared again with what is stored by now. */
    private void save() throws StoreException {
        if (unsaved.isEmpty()) {
            return;
        }
        long rolls = context.store().update(handle -> {
            FolderTable folders = new FolderTable(handle, table.name);
            boolean stillWatched = WatchTable.find(handle, table.name)
                    .filter(row -> row.identity().equals(table.definition.identity()))
                    .isPresent();
            return stillWatched
                    ? unsaved.stream()
                            .mapToLong(listing -> save(folders, listing))
                            .sum()
                    : 0L;
        });
        context.metrics().counter(Metric.ROLLS, purpose).mark(rolls);
        unsaved.clear();
    }

    /** Returns how many files are new. */
    private long save(FolderTable folders, Listing listing) {
        Folder before = folders.find(listing.path()).orElse(null);
        if (before != null
                && before.listedAt() > listing.listedAt()
                && before.listedAt() <= context.clock().millis()) {
            return 0;
        }
        Folder after = Folder.after(before, listing, table);
        folders.save(after);
        if (after.rolledAt() == (before == null ? 0 : before.rolledAt())) {
            return 0;
        }
        WatchTable.setLastRoll(folders.handle(), table.name, Instant.ofEpochMilli(listing.listedAt()));
        return Math.max(
                1,
                listing.files().stream()
                        .filter(file -> before == null ? file.modified() >= table.newSince() : !before.holds(file))
                        .count());
    }

    private void finish() throws StoreException {
        save();
        context.metrics().counter(Metric.SCANS, purpose).mark();
    }

    private @Nullable Folder stored(String path) throws StoreException {
        return context.store()
                .read(handle -> new FolderTable(handle, table.name).find(path))
                .orElse(null);
    }

    private long timeOf(String path) throws IOException {
        try {
            FileStatus status = files.getFileStatus(locate(path));
            return status.isDirectory() ? status.getModificationTime() : Listing.GONE;
        } catch (FileNotFoundException | IllegalArgumentException e) {
            return Listing.GONE; // the latter for a name that this file system does not allow
        } catch (AccessControlException e) {
            return 0; // listing it fails too, which is reported
        }
    }

    private org.apache.hadoop.fs.Path locate(String path) {
        return Hadoop.path(path.isEmpty() ? root : root.child(path));
    }
}
