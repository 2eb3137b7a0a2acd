package io.hmsguard.doctor;

import io.hmsguard.config.Values;
import io.hmsguard.warehouse.FileNames;
import io.hmsguard.warehouse.Location;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Looks at the files in partitions' folders, or in the folder of a table that has no keys. */
final class FileCheck {
    private static final long TINY_FILE = 4L << 20;
    private static final int CROWD = 10;

    private static final Duration LONGEST_WRITE = Duration.ofDays(1);
    private static final String RECOVERY =
            "A file that no writer holds any more may have the only copy of its records: check that it can be read (on"
                    + " HDFS, after hdfs debug recoverLease -path FILE), and give it a finished file's name.";

    private final FolderLister folders;
    private final Instant now;
    private final FindingCounter inUse = new FindingCounter();
    private final FindingCounter abandoned = new FindingCounter();
    private final FindingCounter empty = new FindingCounter();
    private final FindingCounter subfolders = new FindingCounter();
    private final FindingCounter crowded = new FindingCounter();
    private final List<Long> folderSizes = new ArrayList<>();
    private long files;
    private long crowdedFiles;

    FileCheck(FolderLister folders, Instant now) {
        this.folders = folders;
        this.now = now;
    }

    /** Formats a size, such as "512 KB". */
    static String size(long bytes) {
        return bytes < 1 << 10
                ? FindingCounter.counted(bytes, "byte")
                : bytes < 1 << 20 ? (bytes >> 10) + " KB" : Values.format(bytes >> 20) + " MB";
    }

    void look(Location folder) {
        long count = 0;
        long bytes = 0;
        long tiny = 0;
        long tinyBytes = 0;
        for (TimedFileSystems.FolderEntry entry : folders.list(folder)) {
            Location place = folder.child(entry.name());
            if (entry.isFolder()) {
                if (folders.holdsFiles(place)) {
                    subfolders.add(place);
                }
            } else if (FileNames.isVisible(entry.name()) && entry.bytes() == 0) {
                empty.add(place);
            } else if (FileNames.isVisible(entry.name())) {
                count++;
                bytes += entry.bytes();
                tiny += entry.bytes() < TINY_FILE ? 1 : 0;
                tinyBytes += entry.bytes() < TINY_FILE ? entry.bytes() : 0;
            } else if (FileNames.isReadByHive(entry.name())) {
                inUse.add(place);
            } else if (FileNames.isInUse(entry.name()) && entry.modified().isBefore(now.minus(LONGEST_WRITE))) {
                abandoned.add(place);
            }
        }
        files += count;
        if (count > 0) {
            folderSizes.add(bytes);
        }
        if (tiny >= CROWD) {
            crowdedFiles += tiny;
            crowded.add(folder + ": " + FindingCounter.counted(tiny, "file") + " of " + size(tinyBytes / tiny)
                    + " on average");
        }
    }

    /** Returns the bytes in each folder that has data. */
    List<Long> folderSizes() {
        return folderSizes;
    }

    void report(TableFindings notes, String among) {
        notes.addIfAny(
                FindingKind.FILES_IN_USE,
                inUse,
                "Hive would read " + inUse.counted("unfinished file") + among
                        + ". Such a file gives partial rows or an error, and is gone once it is renamed.",
                "Set hdfs.inUsePrefix=_ on Flume's sink. " + RECOVERY);
        notes.addIfAny(
                FindingKind.ABANDONED_FILES,
                abandoned,
                "No query reads " + abandoned.counted("hidden file") + " left unfinished for over a day" + among
                        + ". A writer that crashes leaves such files.",
                RECOVERY);
        notes.addIfAny(
                FindingKind.EMPTY_FILES,
                empty,
                "There are no bytes in " + empty.counted("file") + among
                        + ". That is not valid Avro or Parquet, so some readers fail on it.",
                "Delete each once no writer holds it, and find the writer that left it. In a bucketed table, keep the"
                        + " files that Hive writes for empty buckets.");
        notes.addIfAny(
                FindingKind.FILES_IN_SUBFOLDERS,
                subfolders,
                "Files lie in " + subfolders.counted("subfolder") + among
                        + ". Impala reads them, but other engines may not: by default, Trino does not.",
                "Move the files up into the folder that the metastore names, or make every engine read subfolders"
                        + " (hive.recursive-directories in Trino, mapreduce.input.fileinputformat.input.dir.recursive"
                        + " in Hive).");
        if (2 * crowdedFiles >= files) {
            notes.addIfAny(
                    FindingKind.TINY_FILES,
                    crowded,
                    "%s of %s are under %s and share a folder with many such%s. Queries pay for opening each."
                            .formatted(
                                    Values.format(crowdedFiles),
                                    FindingCounter.counted(files, "file"),
                                    size(TINY_FILE),
                                    among),
                    "Make the writer roll less often: in Flume, raise hdfs.rollInterval and hdfs.rollSize, and set"
                            + " hdfs.rollCount=0. Compact with INSERT OVERWRITE only where nothing is written any more,"
                            + " since it deletes files that arrive meanwhile.");
        }
    }
}
