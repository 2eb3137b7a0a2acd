package io.hmsguard.doctor;

import io.hmsguard.config.Values;
import io.hmsguard.files.FailureText;
import io.hmsguard.files.S3Failure;
import io.hmsguard.warehouse.FileNames;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Lists one table's folders, up to a limit, and keeps account of those that it could not list in full. */
final class FolderLister {
    private static final int MAX_LISTINGS = 50_000;

    private static final int MAX_DEPTH = 6;

    private final TimedFileSystems storage;
    private final Consumer<String> progress;
    private final FindingCounter unreadable = new FindingCounter();
    private final FindingCounter cutShort = new FindingCounter();
    private final Map<String, S3Failure> failedBuckets = new TreeMap<>();
    private int listings;

    FolderLister(TimedFileSystems storage, Consumer<String> progress) {
        this.storage = storage;
        this.progress = progress;
    }

    Optional<Location> locate(String text) {
        Optional<Location> location = storage.locate(text);
        if (location.isEmpty()) {
            unreadable.add("a location that is relative, or holds a password");
        }
        return location;
    }

    List<TimedFileSystems.FolderEntry> list(Location folder) {
        if (++listings > MAX_LISTINGS) {
            cutShort.add(folder);
            return List.of();
        } else if (listings % 100 == 0) {
            progress.accept(FindingCounter.counted(listings, "folder"));
        }
        try {
            List<TimedFileSystems.FolderEntry> entries = storage.list(folder);
            if (entries.size() == TimedFileSystems.MAX_ENTRIES) {
                cutShort.add(folder);
            }
            return entries;
        } catch (IOException e) {
            S3Failure.of(e)
                    .filter(S3Failure::isOfWholeBucket)
                    .ifPresentOrElse(
                            failure -> failedBuckets.putIfAbsent(folder.server(), failure),
                            () -> unreadable.add(folder + ": " + FailureText.describe(e)));
            return List.of();
        }
    }

    /** A folder that cannot be asked about is not missing. Its listing reports the failure. */
    boolean isMissing(Location folder) {
        try {
            return !folder.isHttp() && !storage.exists(folder);
        } catch (IOException e) {
            return false;
        }
    }

    /** Returns whether a query that read the folder and those below it would find a file. */
    boolean holdsFiles(Location folder) {
        return holdsFiles(folder, 1);
    }

    private boolean holdsFiles(Location folder, int depth) {
        return depth <= MAX_DEPTH
                && !FileNames.isHiddenFolder(folder.name())
                && list(folder).stream()
                        .anyMatch(entry -> entry.isFolder()
                                ? holdsFiles(folder.child(entry.name()), depth + 1)
                                : FileNames.isVisible(entry.name()));
    }

    void report(TableFindings notes) {
        failedBuckets.forEach((bucket, failure) -> notes.add(
                FindingKind.NOT_EXAMINED,
                "Its folders in " + bucket + " could not be listed: " + failure.cause() + ".",
                failure.remedy() + "."));
        notes.addIfAny(
                FindingKind.NOT_EXAMINED,
                unreadable,
                unreadable.counted("folder") + " could not be listed.",
                "Run as a user who may read them, with the site's Hadoop configuration in hadoop.conf-dir.");
        notes.addIfAny(
                FindingKind.NOT_EXAMINED,
                cutShort,
                "%s went past the limit of %s listings for a table, or %s entries for a folder."
                        .formatted(
                                cutShort.counted("folder"),
                                Values.format(MAX_LISTINGS),
                                Values.format(TimedFileSystems.MAX_ENTRIES)),
                "Give the table fewer partitions or fewer files: every query pays for such listings too.");
    }
}
