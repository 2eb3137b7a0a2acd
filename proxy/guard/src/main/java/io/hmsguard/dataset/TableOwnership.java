package io.hmsguard.dataset;

import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.warehouse.Location;
import io.hmsguard.warehouse.TableFormat;
import java.util.Optional;
import java.util.stream.Stream;

/** What a dataset may do with the table that has its name. */
record TableOwnership(Dataset dataset, HiveTable table) {
    static final String NOT_PLAIN = "not a plain folder of files: it is a view, is transactional, or keeps its own list"
            + " of files, as Iceberg, Delta and Hudi do";

    boolean isCreatedByDataset() {
        return table.parameter(DatasetTable.CREATED_AS)
                .equals(Optional.of(dataset.table().toString()));
    }

    /** Returns whether the table is someone else's, and may only be given partitions. */
    boolean isBorrowed() {
        return !isCreatedByDataset() && dataset.existing() == Dataset.Existing.USE;
    }

    /** Returns why the dataset may not touch the table at all. */
    Optional<String> objection(HadoopFileSystems hadoop) {
        if (!isCreatedByDataset() && dataset.existing() == Dataset.Existing.FAIL) {
            return Optional.of(dataset.table() + " exists, and this dataset did not create it. Set \"existing: use\" to"
                    + " register its partitions and no more, or \"existing: possess\" to take it over.");
        }
        Optional<Location> location = table.storage()
                .string(HiveTable.LOCATION)
                .flatMap(Location::parse)
                .map(hadoop::qualify);
        if (location.isEmpty() || TableFormat.of(table) != TableFormat.PLAIN) {
            return Optional.of(dataset.table() + " is " + NOT_PLAIN + ". Give the dataset another name.");
        }
        Location declared = hadoop.qualify(dataset.location());
        boolean same = location.get().server().equalsIgnoreCase(declared.server())
                && location.get().path().equals(declared.path());
        return same
                ? Optional.empty()
                : Optional.of(
                        dataset.table() + " is at " + location.get() + ", not at " + declared + ". Correct the file's"
                                + " location. To move a dataset, drop it with the old location and apply it with the new.");
    }

    /** Returns why Hive would take a drop of the table or its partitions as an order to delete the files. */
    Optional<String> claimOnFiles() {
        String where = dataset.table()
                .toRef()
                .catalog()
                .map(name -> " in the catalog " + name)
                .orElse("");
        String ending =
                ", so its files are meant to go with it, and hms-guard deletes none. To delete them, use an engine."
                        + " To keep them, first run" + where + ": ALTER TABLE "
                        + dataset.table().quoted() + " SET TBLPROPERTIES ";
        // The metastore goes by the parameter and engines go by the type, so both must say so.
        if (!isTrue("EXTERNAL")
                || !table.struct().string(DatasetTable.TABLE_TYPE).equals(Optional.of("EXTERNAL_TABLE"))) {
            return Optional.of(dataset.table() + " is a managed table" + ending + "('EXTERNAL'='TRUE')");
        }
        return Stream.of("external.table.purge", "auto.purge")
                .filter(this::isTrue)
                .findFirst()
                .map(key -> dataset.table() + " is marked for purging by " + key + ending + "('" + key + "'='false')");
    }

    private boolean isTrue(String parameter) {
        return table.parameter(parameter).filter("true"::equalsIgnoreCase).isPresent();
    }
}
