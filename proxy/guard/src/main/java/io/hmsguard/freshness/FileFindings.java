package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.warehouse.Layout;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is wrong among one table's files. The guard only reports these, and never touches a file. */
public final class FileFindings {
    private static final int MAX_KEPT = 200;

    /** What is wrong. */
    public enum FileProblem {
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
     * One file or folder.
     *
     * @param path below the table's location, or a URL for a partition outside it
     * @param partitionAt for a folder that spells a partition which lies elsewhere, where that is
     */
    public record FileFinding(
            FileProblem kind, String path, @Nullable String partitionAt) {
        static FileFinding of(FileProblem kind, String path) {
            return new FileFinding(kind, path, null);
        }

        /** For a folder with files that no partition reads. The partitions are those that its name spells. */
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

    /** In place of any other such report of that folder. Returns whether it is news. */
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

    synchronized boolean hasUnreadFolder(String path) {
        return items.stream().anyMatch(item -> item.isUnreadFolder() && item.path.equals(path));
    }

    /** Takes the result of a full survey. Stuck and empty files are kept first, since there are fewer of them. */
    synchronized void replace(List<FileFinding> all) {
        List<FileFinding> kept = all.stream()
                .sorted(Comparator.comparing(FileFinding::kind))
                .limit(MAX_KEPT)
                .toList();
        items.removeIf(item -> item.kind != FileProblem.UNREADABLE && !kept.contains(item));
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
