package io.hmsguard.freshness;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.hmsguard.files.S3Listings;
import io.hmsguard.metastore.TableName;
import io.hmsguard.store.Store;
import io.hmsguard.warehouse.FileNames;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Polls one table in an object store, where no folder has a time to tell of a change, and each listing is billed. So a
 * poll lists a bounded number of folders, those where a file most likely comes next:
 *
 * <ul>
 *   <li>always the newest folder, by time and by name, the empty one after it, and the folders above them;
 *   <li>up to 32 of those that changed in the last two hours;
 *   <li>one other recent folder of files, and one other folder of folders.
 * </ul>
 *
 * <p>Folders take turns within the last two groups, and the longer one has been quiet, the longer it waits. Only one
 * poll of a table runs at a time.
 */
final class ObjectStorePolls {
    private static final int ACTIVE_PER_POLL = 32;

    /** The folders above this many of the newest take turns, since a table may have a branch for each customer. */
    private static final int NEWEST_FOR_PARENTS = 256;

    private static final int EMPTY_AHEAD = 8;

    /** The end of a wide folder is listed from this many known names back, since the last may be a default value. */
    private static final int LAST_NAMES = 100;

    private static final long BRIEF_PAUSE_MILLIS = Duration.ofMinutes(1).toMillis();

    /** The state is null for a folder that has not been seen. The time is the latest of any change in or below it. */
    private record PollCandidate(String path, @Nullable FolderState state, long changedAt) {
        boolean isParent() {
            return state != null && state.subfolders() > 0;
        }

        /** One page of such a folder's names can be listed on its own. */
        boolean isWide(FolderScan scan) {
            return state != null
                    && state.subfolders() >= S3Listings.PAGE
                    && (state.keys().length == 0 || scan.isAbovePartitions(path));
        }

        long pages() {
            return state == null ? 1 : 1 + (state.subfolders() + state.keys().length) / S3Listings.PAGE;
        }
    }

    private final TableName table;
    private final String server;

    /** The value is the number of the poll that last listed the folder. */
    private final Map<String, Long> listedIn = new HashMap<>();

    /** The value is the name from which the next page of a wide folder is listed. */
    private final Map<String, String> nextPage = new HashMap<>();

    private long polls;

    ObjectStorePolls(TableName table, String server) {
        this.table = table;
        this.server = server;
    }

    synchronized void poll(Store store, FolderScan scan, Instant now) throws IOException {
        FolderReader reader = scan.reader();
        polls++;
        Instant activeSince = now.minus(FolderScan.ACTIVE_FOR);
        S3Listings s3 = reader.s3().orElse(null);
        for (PollCandidate folder : store.read(handle -> choose(handle, scan.tops(handle, FolderTable.NEWEST), now))) {
            boolean active = folder.state != null && folder.state.activeAt() > activeSince.toEpochMilli();
            if (s3 != null && folder.isWide(scan)) {
                lookAtPages(store, scan, s3, reader.locate(folder.path), folder.path);
            } else if (active || waited(folder) >= folder.pages()) {
                scan.look(folder.path);
            } else {
                continue; // A quiet folder of ten pages is listed by every tenth poll.
            }
            listedIn.put(folder.path, polls);
        }
        scan.finish();
    }

    /** Returns the folders for this poll, each before those below it. */
    private Collection<PollCandidate> choose(Handle handle, List<String> tops, Instant now) {
        FolderTable stored = new FolderTable(handle, table);
        List<FolderState> newest = stored.newest(server, NEWEST_FOR_PARENTS);
        List<FolderState> empty =
                stored.emptyAfter(server, newest.isEmpty() ? "" : newest.get(0).path(), EMPTY_AHEAD);
        List<FolderState> active = stored.active(server, now.minus(FolderScan.ACTIVE_FOR));
        List<FolderState> likeliest = Stream.of(newest, stored.lastByName(server), empty)
                .flatMap(folders -> folders.stream().limit(1))
                .toList();

        Map<String, PollCandidate> all = new HashMap<>();
        Set<String> always = addWithParents(all, stored, likeliest);
        Set<String> busy = addWithParents(all, stored, active);
        addWithParents(all, stored, empty);
        addWithParents(all, stored, newest);
        newest.stream()
                .skip(FolderTable.NEWEST)
                .map(FolderState::path)
                .filter(path -> !always.contains(path) && !busy.contains(path))
                .forEach(all::remove);
        tops.forEach(top -> all.computeIfAbsent(
                top, path -> candidate(path, stored.find(path).orElse(null))));
        tops.stream().limit(1).forEach(always::add);
        listedIn.keySet().retainAll(all.keySet());
        nextPage.keySet().retainAll(all.keySet());

        List<PollCandidate> byTurn = all.values().stream()
                .filter(folder -> !always.contains(folder.path))
                .sorted(Comparator.<PollCandidate>comparingDouble(folder -> -urgency(folder, now))
                        .thenComparing(PollCandidate::path))
                .toList();
        List<PollCandidate> quiet =
                byTurn.stream().filter(folder -> !busy.contains(folder.path)).toList();
        return Streams.concat(
                        all.values().stream().filter(folder -> always.contains(folder.path)),
                        byTurn.stream()
                                .filter(folder -> busy.contains(folder.path))
                                .limit(ACTIVE_PER_POLL),
                        quiet.stream().filter(PollCandidate::isParent).limit(1),
                        quiet.stream().filter(folder -> !folder.isParent()).limit(1))
                .sorted(Comparator.comparing(PollCandidate::path))
                .toList();
    }

    /** Returns the paths of the folders and of those above them. */
    private Set<String> addWithParents(Map<String, PollCandidate> all, FolderTable stored, List<FolderState> folders) {
        Set<String> paths = new HashSet<>();
        for (FolderState folder : folders) {
            PollCandidate below = candidate(folder.path(), folder);
            all.putIfAbsent(below.path, below);
            for (String path : FolderPaths.upFrom(below.path)) {
                PollCandidate known = all.get(path);
                FolderState state = known == null ? stored.find(path).orElse(null) : known.state;
                // The table does not own what is above a partition outside it.
                if (state != null || !FolderPaths.isOutside(path)) {
                    all.put(
                            path,
                            new PollCandidate(
                                    path, state, Math.max(below.changedAt, known == null ? 0 : known.changedAt)));
                    paths.add(path);
                }
            }
        }
        return paths;
    }

    private static PollCandidate candidate(String path, @Nullable FolderState state) {
        return new PollCandidate(path, state, state == null ? 0 : Math.max(state.activeAt(), state.modified()));
    }

    /** A folder that has never had a file counts as quiet for a day. */
    private double urgency(PollCandidate folder, Instant now) {
        long quiet = folder.changedAt == 0
                ? Duration.ofDays(1).toMillis()
                : Math.max(0, now.toEpochMilli() - folder.changedAt);
        return waited(folder) / (double) (quiet + BRIEF_PAUSE_MILLIS);
    }

    private long waited(PollCandidate folder) {
        return polls - listedIn.getOrDefault(folder.path, 0L);
    }

    /** Lists the end of a folder of many pages, where a later date sorts, and the next page of the rest. */
    private void lookAtPages(Store store, FolderScan scan, S3Listings s3, org.apache.hadoop.fs.Path folder, String path)
            throws IOException {
        String nearEnd = store.read(handle -> new FolderTable(handle, table).childFromEnd(path, LAST_NAMES))
                .map(FileNames::nameOf)
                .orElse("");
        lookAtUnseen(store, scan, path, s3.subfoldersFrom(folder, nearEnd).names());
        S3Listings.SubfolderPage page = s3.subfoldersFrom(folder, nextPage.getOrDefault(path, ""));
        lookAtUnseen(store, scan, path, page.names());
        nextPage.put(path, page.hasMore() ? Iterables.getLast(page.names(), "") : "");
    }

    private void lookAtUnseen(Store store, FolderScan scan, String parent, List<String> names) throws IOException {
        List<String> paths =
                names.stream().map(name -> FileNames.join(parent, name)).toList();
        Set<String> known = store.read(handle -> new FolderTable(handle, table).storedAmong(paths));
        for (String path : paths) {
            if (!known.contains(path) && scan.isWalked(path)) {
                scan.look(path);
            }
        }
    }
}
