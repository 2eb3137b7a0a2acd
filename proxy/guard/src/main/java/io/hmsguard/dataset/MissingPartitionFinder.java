package io.hmsguard.dataset;

import com.google.common.base.Splitter;
import io.hmsguard.config.Values;
import io.hmsguard.files.FailureText;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.warehouse.FileNames;
import io.hmsguard.warehouse.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FileStatus;

/**
 * Finds the partitions on disk that the metastore lacks, and the data that no partition would cover. It lists the
 * folders above the partitions, and never a partition's own.
 */
final class MissingPartitionFinder {
    /** A partition, and its folder below the location. */
    record UnregisteredFolder(List<String> values, String folder) {}

    private final HadoopFileSystems hadoop;
    private final Location root;
    private final Partitioning partitioning;
    private final ProgressLog progress;

    /** This maps canonical values to stored ones. A partition is removed once its folder is found. */
    private final Map<String, String> registered = new HashMap<>();

    private final Set<String> onDisk = new HashSet<>();
    private final List<UnregisteredFolder> missing = new ArrayList<>();
    private final PathSample strayPaths = new PathSample();
    private final PathSample duplicateFolders = new PathSample();

    MissingPartitionFinder(HadoopFileSystems hadoop, Location root, Partitioning partitioning, ProgressLog progress) {
        this.hadoop = hadoop;
        this.root = root;
        this.partitioning = partitioning;
        this.progress = progress;
    }

    void noteRegistered(List<String> values) {
        String stored = identity(values);
        List<String> canonical = partitioning.canonical(values);
        registered.put(canonical.equals(values) ? stored : identity(canonical), stored);
    }

    List<UnregisteredFolder> run(Consumer<String> warnings) throws IOException {
        walk("", 0);
        if (strayPaths.count > 0) {
            warnings.accept(
                    partitioning.keys().isEmpty()
                            ? "The location has subfolders, which not every engine reads: " + strayPaths
                                    + ". If they are partitions, set partition-by."
                            : "Queries will miss what is not in a folder like " + partitioning.pattern() + ": "
                                    + strayPaths + ". Move it, or set path-template.");
        }
        if (duplicateFolders.count > 0) {
            warnings.accept(
                    "A partition has one folder, and these spell the same values as another: " + duplicateFolders
                            + ". Move their files into the one that DESCRIBE FORMATTED shows for the partition.");
        }
        return missing;
    }

    /** Returns the partitions for which the run found no folder, and whose location may therefore be any folder. */
    List<List<String>> withoutFolder() {
        return registered.values().stream().map(Splitter.on('\0')::splitToList).toList();
    }

    private void walk(String parent, int depth) throws IOException {
        for (FileStatus entry : list(parent)) {
            String name = entry.getPath().getName();
            String path = FileNames.join(parent, name);
            if (!entry.isDirectory()) {
                if (FileNames.isVisible(name) && !partitioning.keys().isEmpty()) {
                    strayPaths.add(path);
                }
            } else if (!FileNames.isHiddenFolder(name)) {
                visit(path, depth + 1);
            }
        }
        progress.update("Looking through " + root + ": " + Values.format(onDisk.size()) + " partitions so far");
    }

    private void visit(String folder, int depth) throws IOException {
        List<String> values = partitioning.valuesOf(folder).orElse(null);
        if (values == null && depth < partitioning.depth()) {
            walk(folder, depth);
        } else if (values == null) {
            strayPaths.add(folder + "/");
        } else if (!onDisk.add(identity(values))) {
            duplicateFolders.add(folder + "/");
        } else if (registered.remove(identity(values)) == null) {
            missing.add(new UnregisteredFolder(values, folder));
        }
    }

    /** Sorts by name, so that every run chooses and reports the same folders. */
    private List<FileStatus> list(String path) throws IOException {
        Location folder = path.isEmpty() ? root : root.child(path);
        try {
            return Arrays.stream(hadoop.fileSystem(folder).listStatus(HadoopFileSystems.path(folder)))
                    .sorted(Comparator.comparing(entry -> entry.getPath().getName()))
                    .toList();
        } catch (FileNotFoundException gone) {
            return List.of();
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException("cannot list " + folder + ": " + FailureText.describe(e), e);
        }
    }

    /** One string takes less than half the memory of a list, and there may be millions. */
    private static String identity(List<String> values) {
        return String.join("\0", values);
    }

    /** The first few of many paths. */
    static final class PathSample {
        private static final int SHOWN = 3;

        private final List<String> first = new ArrayList<>();
        private long count;

        void add(String path) {
            if (count++ < SHOWN) {
                first.add(path);
            }
        }

        @Override
        public String toString() {
            return String.join(", ", first) + (count > SHOWN ? " and " + Values.format(count - SHOWN) + " more" : "");
        }
    }
}
