package io.hmsguard.warehouse;

import io.hmsguard.metastore.PartitionNames;
import java.util.Locale;

/** Which files and folders engines read. */
public final class FileNames {
    private FileNames() {}

    public static boolean isInUse(String file) {
        return hasHiddenEnding(file) || file.toLowerCase(Locale.ROOT).endsWith("._copying_");
    }

    /** Returns whether the file is meant to be read by queries. */
    public static boolean isVisible(String file) {
        return isReadByHive(file) && !isInUse(file);
    }

    /** A refresh loads these files even while they are being written, as by {@code hdfs dfs -put}. */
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

    /** Engines skip hidden folders, such as a job's staging folder. */
    public static boolean isHiddenFolder(String name) {
        boolean partition = name.matches("\\w+=.*") || name.equals(PartitionNames.NULL_VALUE);
        return !partition && (name.startsWith(".") || name.startsWith("_") || name.startsWith("-tmp."));
    }

    /** Paths are relative to the table's location, which is itself the empty path. */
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
