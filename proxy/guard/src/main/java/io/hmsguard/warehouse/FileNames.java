package io.hmsguard.warehouse;

import io.hmsguard.metastore.PartitionNames;
import java.util.Locale;

/** Which files and folders engines read. */
public final class FileNames {
    private FileNames() {}

    public static boolean isInUse(String file) {
        return hasHiddenEnding(file) || file.toLowerCase(Locale.ROOT).endsWith("._copying_");
    }

    /** Whether it is meant to be read. */
    public static boolean isVisible(String file) {
        return isReadByHive(file) && !isInUse(file);
    }

    /** Any refresh loads these, also while they are being written. That includes what {@code hdfs dfs -put} is at. */
    public static boolean isReadByImpala(String file) {
        return isReadByHive(file) && !hasHiddenEnding(file);
    }

    private static boolean hasHiddenEnding(String file) {
        String name = file.toLowerCase(Locale.ROOT);
        return name.endsWith(".tmp") || name.endsWith(".copying");
    }

    public static boolean isReadByHive(String file) {
        return !file.startsWith(".") && !file.startsWith("_");
    }

    /** Such as a job's staging folder. */
    public static boolean isHiddenFolder(String name) {
        boolean partition = name.matches("\\w+=.*") || name.equals(PartitionNames.NULL_VALUE);
        return !partition && (name.startsWith(".") || name.startsWith("_") || name.startsWith("-tmp."));
    }

    /** Paths are relative to the table's location, whose own is empty. */
    public static String parentOf(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    public static String nameOf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public static String join(String folder, String name) {
        return folder.isEmpty() ? name : folder + "/" + name;
    }
}
