package io.hmsguard.doctor;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.hmsguard.metastore.Column;
import io.hmsguard.warehouse.FileNames;
import io.hmsguard.warehouse.Layout;
import io.hmsguard.warehouse.Location;
import io.hmsguard.warehouse.PathTemplate;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds what lies below a partitioned table's location but in no partition. A folder that is named after a partition is
 * looked up among all the names. Any other could be some partition's custom location, so it counts only if every
 * location is known, or if all known locations are the default ones.
 */
final class FolderCheck {
    /** A partition of the sample. */
    record KnownPartition(List<String> values, Location location) {}

    private final FolderLister folders;
    private final Location root;
    private final Layout layout;
    private final PartitionIndex partitionIndex;

    /** These paths below the root are known to belong to the table. */
    private final NavigableSet<String> claimed = new TreeSet<>();

    /** The paths omit their server, since one server may have several names. */
    private final SetMultimap<List<String>, String> pathsByValues = HashMultimap.create();

    private final FindingCounter orphans = new FindingCounter();
    private final FindingCounter bypassed = new FindingCounter();
    private final FindingCounter looseFiles = new FindingCounter();
    private final FindingCounter unclassified = new FindingCounter();
    private final boolean reportsOrphans;

    FolderCheck(
            FolderLister folders,
            Location root,
            Layout declared,
            PartitionIndex partitionIndex,
            List<KnownPartition> known,
            boolean allKnown) {
        this.folders = folders;
        this.root = root;
        this.partitionIndex = partitionIndex;
        for (KnownPartition partition : known) {
            Location location = partition.location();
            (location.equals(root) ? Optional.of("") : location.below(root)).ifPresent(claimed::add);
            pathsByValues.put(declared.canonical(partition.values()), location.path());
        }
        this.layout = declared.template() == null && !claimed.isEmpty() ? guess(declared) : declared;
        this.reportsOrphans = allKnown || explains(layout);
    }

    private Layout guess(Layout usual) {
        return PathTemplate.ofBareValues(usual.keys().stream().map(Column::name).toList())
                .map(template -> new Layout(usual.keys(), template))
                .filter(this::explains)
                .orElse(usual);
    }

    /** Returns whether the layout gives each sampled partition the folder that it has. */
    private boolean explains(Layout candidate) {
        return claimed.stream()
                .allMatch(path -> candidate
                        .placeOf(path)
                        .filter(place -> place.folder().equals(path))
                        .filter(place -> pathsByValues.containsEntry(
                                place.values(), root.child(path).path()))
                        .isPresent());
    }

    /** A schema's folder may be below the table's. */
    void allowSchemaAt(Location file) {
        file.parent().below(root).ifPresent(claimed::add);
    }

    void run(TableFindings notes) {
        if (!claimed.contains("")) {
            walk("", 0);
        }
        notes.addIfAny(
                FindingKind.FOLDERS_WITHOUT_PARTITION,
                orphans,
                "No partition is registered for " + orphans.counted("folder") + ", so queries miss what is there.",
                "Register each with ALTER TABLE ... ADD PARTITION, or move it away. A freshness rule"
                        + " with add-partitions registers new folders as files arrive.");
        notes.addIfAny(
                FindingKind.FOLDERS_WITHOUT_PARTITION,
                bypassed,
                "Queries miss the files in " + bypassed.counted("folder") + " whose partition has another location.",
                "Move the files to the location that DESCRIBE FORMATTED shows for the partition, and point their"
                        + " writer there.");
        notes.addIfAny(
                FindingKind.FILES_WITHOUT_PARTITION,
                looseFiles,
                "No query reads " + looseFiles.counted("file") + " above the partitions' folders.",
                "Move each into the folder of its partition, or out of the table's location.");
        notes.addIfAny(
                FindingKind.NOT_EXAMINED,
                unclassified,
                "The partitions' locations follow no known layout, so " + unclassified.counted("path")
                        + " below the table's could not be compared with them.",
                "Raise --sample to the number of partitions, or pass --config with a policy whose freshness rule has"
                        + " the table's path-template.");
    }

    private void walk(String folder, int level) {
        for (TimedFileSystems.FolderEntry entry : folders.list(folder.isEmpty() ? root : root.child(folder))) {
            String path = FileNames.join(folder, entry.name());
            if (entry.isFolder()) {
                if (!FileNames.isHiddenFolder(entry.name()) && !claimed.contains(path)) {
                    classify(path, entry.name(), level);
                }
            } else if (FileNames.isVisible(entry.name()) && !entry.name().endsWith(".avsc")) {
                (reportsOrphans ? looseFiles : unclassified).add(root.child(path));
            }
        }
    }

    private void classify(String path, String name, int level) {
        int depth = layout.depth();
        Optional<Layout.PartitionFolder> place = level + 1 == depth ? layout.placeOf(path) : Optional.empty();
        if (place.isPresent()) {
            if (!leadsToClaimed(path)) {
                compare(root.child(path), place.get().values());
            }
        } else if ((level + 1 < depth && maySpellKey(name, level)) || (reportsOrphans && leadsToClaimed(path))) {
            walk(path, level + 1);
        } else if (folders.holdsFiles(root.child(path))) {
            (reportsOrphans ? orphans : unclassified).add(root.child(path));
        }
    }

    private void compare(Location folder, List<String> values) {
        Set<String> registered = pathsByValues.get(values);
        if (!partitionIndex.has(values)) {
            if (folders.holdsFiles(folder)) {
                orphans.add(folder);
            }
        } else if (!registered.isEmpty()
                && !registered.contains(folder.path())
                && folders.list(folder).stream().anyMatch(entry -> FileNames.isVisible(entry.name()))) {
            bypassed.add(folder);
        }
    }

    private boolean maySpellKey(String name, int level) {
        if (layout.template() != null) {
            return true;
        }
        String prefix = layout.keys().get(level).name() + "=";
        return name.regionMatches(true, 0, prefix, 0, prefix.length());
    }

    private boolean leadsToClaimed(String path) {
        String next = claimed.ceiling(path + "/");
        return next != null && next.startsWith(path + "/");
    }
}
