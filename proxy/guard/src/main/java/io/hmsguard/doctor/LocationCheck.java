package io.hmsguard.doctor;

import io.hmsguard.warehouse.Location;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds the folders that the metastore names, but that are gone. */
record LocationCheck(FolderLister folders, TableFindings notes) {
    private static final String EFFECT = " Some engines fail there, and the others find no rows.";

    /** The table's own folder does not matter if all its partitions lie elsewhere. */
    void run(Optional<Location> root, List<Location> partitions, String among) {
        Predicate<Location> inRoot = folder -> root.filter(
                        top -> folder.equals(top) || folder.below(top).isPresent())
                .isPresent();
        Optional<Location> missingRoot = root.filter(
                        top -> partitions.isEmpty() || partitions.stream().anyMatch(inRoot))
                .filter(folders::isMissing);
        notes.addIfAny(
                FindingKind.MISSING_FOLDER,
                FindingCounter.of(missingRoot.stream().toList()),
                "The table's folder does not exist." + EFFECT,
                "Restore the folder, correct it with ALTER TABLE ... SET LOCATION, or drop the table.");
        FindingCounter missing = FindingCounter.of(partitions.stream()
                .filter(folder -> missingRoot.isEmpty() || !inRoot.test(folder))
                .filter(folders::isMissing)
                .toList());
        notes.addIfAny(
                FindingKind.MISSING_FOLDER,
                missing,
                "There is no folder for " + missing.counted("partition") + among + "." + EFFECT,
                "Restore each folder, correct it with ALTER TABLE ... PARTITION ... SET LOCATION, or drop the partition.");
    }
}
