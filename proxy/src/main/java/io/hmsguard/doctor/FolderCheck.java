package io.hmsguard.doctor;

import io.hmsguard.config.Location;
import io.hmsguard.config.PathTemplate;
import io.hmsguard.freshness.FileNames;
import io.hmsguard.freshness.Layout;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Finds what lies below a partitioned table's location but in no partition. A folder that spells a partition is looked
 * up among all the names. Any other could be some partition's own location, so it counts only if every location is
 * known, or if those that are known are all the usual ones.
 */
final class FolderCheck {
    private final Folders folders;
    private final Location root;
    private final Layout layout;
    private final Census census;
    private final int depth;

    /** Paths below the root that are known to belong to the table. */
    private final NavigableSet<String> claimed = new TreeSet<>();

    private final Tally orphans = new Tally();
    private final Tally looseFiles = new Tally();
    private final boolean judgesStrangers;

    FolderCheck(
            Folders folders, Location root, Layout layout, Census census, List<Location> partitions, boolean allKnown) {
        this.folders = folders;
        this.root = root;
        this.layout = layout;
        this.census = census;
        PathTemplate template = layout.template();
        this.depth = template == null ? layout.keys().size() : template.depth();
        for (Location partition : partitions) {
            (partition.equals(root) ? Optional.of("") : partition.below(root)).ifPresent(claimed::add);
        }
        this.judgesStrangers = allKnown
                || claimed.stream()
                        .allMatch(path -> layout.placeOf(path)
                                .filter(place -> place.folder().equals(path))
                                .isPresent());
    }

    /** A schema's folder may be below the table's. */
    void allowSchemaAt(Location file) {
        file.parent().below(root).ifPresent(claimed::add);
    }

    void run(Notes notes) {
        if (!claimed.contains("")) {
            walk("", 0);
        }
        notes.addIfAny(
                Fault.FOLDERS_WITHOUT_PARTITION,
                orphans,
                "No partition is registered for " + orphans.counted("folder") + ", so queries miss what is there.",
                "Register each with ALTER TABLE " + notes.table() + " ADD PARTITION, or move it away. A freshness rule"
                        + " with add-partitions registers new folders as files arrive.");
        notes.addIfAny(
                Fault.FILES_WITHOUT_PARTITION,
                looseFiles,
                "No query reads " + looseFiles.counted("file") + " above the partitions' folders.",
                "Move each into the folder of its partition, or out of the table's location.");
    }

    private void walk(String folder, int level) {
        for (Storage.Entry entry : folders.list(folder.isEmpty() ? root : root.child(folder))) {
            String path = FileNames.join(folder, entry.name());
            if (entry.isFolder()) {
                if (!FileNames.isHiddenFolder(entry.name()) && !claimed.contains(path)) {
                    judge(path, entry.name(), level);
                }
            } else if (FileNames.isVisible(entry.name()) && !entry.name().endsWith(".avsc") && judgesStrangers) {
                looseFiles.add(root.child(path));
            }
        }
    }

    private void judge(String path, String name, int level) {
        Optional<Layout.Place> place = level + 1 == depth ? layout.placeOf(path) : Optional.empty();
        if (place.isPresent()) {
            if (!census.has(place.get().values()) && !leadsToClaimed(path)) {
                orphans.add(root.child(path));
            }
        } else if ((level + 1 < depth && maySpellKey(name, level)) || (judgesStrangers && leadsToClaimed(path))) {
            walk(path, level + 1);
        } else if (judgesStrangers) {
            orphans.add(root.child(path));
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
