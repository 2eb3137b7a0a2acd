package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.warehouse.FileNames;
import io.hmsguard.warehouse.Layout;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The problems among one table's files. The guard only reports them, and never touches a file. */
public final class FileFindings {
    private static final int MAX_KEPT = 200;

    /** The kinds of problem, in the order in which they are kept. */
    public enum FileProblem {
        MISSING("does not exist"),
        STUCK("has been in use for too long; its writer may have died"),
        EMPTY("was rolled empty, which some readers fail on"),
        UNREADABLE("cannot be listed by the guard's user"),
        MISFIT("holds files, but fits no partition"),
        UNREGISTERED("holds files, but is not a partition in the metastore");

        private final String text;

        FileProblem(String text) {
            this.text = text;
        }
    }

    /**
     * A problem with one file or folder.
     *
     * @param path the path below the table's location, or a URL for a partition outside it
     * @param partitionAt the real location of the partition that the folder is named after, if that differs
     */
    public record FileFinding(
            FileProblem kind, String path, @Nullable String partitionAt) {
        static FileFinding of(FileProblem kind, String path) {
            return new FileFinding(kind, path, null);
        }

        /** Reports a folder that no partition reads. {@code elsewhere} holds the partitions that it is named after. */
        static FileFinding ofUnreadFolder(
                String folder,
                Layout.@Nullable PartitionFolder place,
                List<PartitionTable.StoredPartition> elsewhere,
                FolderPaths paths) {
            String location = elsewhere.stream()
                    .map(row -> row.folder() == null ? "another location" : paths.urlOf(row.folder()))
                    .findFirst()
                    .orElse(null);
            return place == null
                    ? of(FileProblem.MISFIT, folder)
                    : new FileFinding(FileProblem.UNREGISTERED, place.folder(), location);
        }

        public boolean isUnreadFolder() {
            return kind == FileProblem.MISFIT || kind == FileProblem.UNREGISTERED;
        }

        public String describe() {
            return (path.isEmpty() ? "The table's own folder" : path) + " "
                    + (partitionAt == null
                            ? kind.text
                            : "holds files that no query reads, since its partition is at " + partitionAt
                                    + ". Move them there, and point their writer there");
        }
    }

    static final FileFinding NO_FOLDER = FileFinding.of(FileProblem.MISSING, "");

    private final TableName table;
    private final ThrottledLog log;
    private final Set<FileFinding> items = new LinkedHashSet<>();
    private int beyondKept;

    FileFindings(TableName table, ThrottledLog log) {
        this.table = table;
        this.log = log;
    }

    synchronized void add(FileFinding item) {
        if (items.size() < MAX_KEPT && items.add(item)) {
            log.warn("In " + table + ": " + item.describe());
        }
    }

    synchronized void remove(FileFinding item) {
        items.remove(item);
    }

    /** Replaces any other report that the folder is unread. Returns whether the finding is new. */
    synchronized boolean setUnreadFolder(FileFinding item) {
        if (items.contains(item)) {
            return false;
        }
        removeUnreadFolder(item.path);
        add(item);
        return true;
    }

    synchronized void removeUnreadFolder(String path) {
        items.removeIf(item -> item.isUnreadFolder() && item.path.equals(path));
    }

    /** Withdraws the reports of folders that a partition there reads. Returns whether any report may be affected. */
    synchronized boolean removeUnreadFoldersIn(String location) {
        return items.removeIf(item ->
                        item.isUnreadFolder() && FolderPaths.upFrom(item.path).contains(location))
                || beyondKept > 0;
    }

    /** Returns the folders on that server whose stuck or empty files, or whose absence, someone may be mending. */
    synchronized List<String> foldersToRecheck(String server) {
        return items.stream()
                .filter(item -> item.kind == FileProblem.STUCK
                        || item.kind == FileProblem.EMPTY
                        || item.kind == FileProblem.MISSING)
                .filter(item -> FolderPaths.serverOf(item.path).equals(server))
                .map(item -> FileNames.parentOf(item.path))
                .distinct()
                .toList();
    }

    synchronized boolean hasUnreadFolder(String path) {
        return items.stream().anyMatch(item -> item.isUnreadFolder() && item.path.equals(path));
    }

    /** Takes the result of a reconciliation. Stuck and empty files are kept first, since they are fewer. */
    synchronized void replace(List<FileFinding> all) {
        List<FileFinding> kept = all.stream()
                .sorted(Comparator.comparing(FileFinding::kind))
                .limit(MAX_KEPT)
                .toList();
        items.removeIf(item -> item.kind != FileProblem.UNREADABLE && !item.equals(NO_FOLDER) && !kept.contains(item));
        kept.forEach(this::add);
        beyondKept = all.size() - kept.size();
    }

    public synchronized List<FileFinding> items() {
        return List.copyOf(items);
    }

    public synchronized int count() {
        return items.size() + beyondKept;
    }
}
