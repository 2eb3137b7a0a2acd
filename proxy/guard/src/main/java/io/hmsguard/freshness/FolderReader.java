package io.hmsguard.freshness;

import com.google.common.collect.Comparators;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.files.S3Listings;
import io.hmsguard.freshness.FolderListing.ListedFile;
import io.hmsguard.warehouse.FileNames;
import io.hmsguard.warehouse.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/**
 * Asks the file system about one table's folders, and sorts their files into readable, in use and empty.
 *
 * @param root the table's location, or the top of the server for folders outside
 */
record FolderReader(FileSystem files, Location root, WatchedTable table) {
    /** A change within the same tick of a file system's clock leaves a folder's time as it is. */
    private static final long TICK_MILLIS = 2000;

    /** An open file with a visible name comes first, since only a new listing shows when it is closed. */
    private static final Comparator<ListedFile> MOST_URGENT = Comparator.comparing(
                    (ListedFile file) -> !FileNames.isVisible(file.name()))
            .thenComparing(ListedFile::modified);

    /** One folder cannot be listed, which must not hide the others. Any other failure is the file system's. */
    static final class UnreadableFolderException extends IOException {
        UnreadableFolderException(Exception cause) {
            super(cause);
        }
    }

    /** Returns whether a folder's modification time changes when a name in it does. */
    boolean timesTell() {
        return root.isLocal() || files instanceof DistributedFileSystem;
    }

    /** Returns the time before which files in an unseen folder are not rolls. */
    long newSince() {
        return table.newSince(root.isObjectStore());
    }

    /** Returns nothing unless the folders are in S3. */
    Optional<S3Listings> s3() {
        return root.isObjectStore() ? S3Listings.of(files) : Optional.empty();
    }

    /** Returns nothing if the folder does not exist. */
    Optional<FileStatus[]> list(String path) throws IOException {
        try {
            return entriesOf(path);
        } catch (IOException | IllegalArgumentException e) {
            boolean ownFault = e instanceof AccessControlException
                    || e instanceof AccessDeniedException
                    || e instanceof IllegalArgumentException
                    || root.isLocal();
            if (path.isEmpty() || !ownFault) {
                throw e;
            }
            throw new UnreadableFolderException(e);
        }
    }

    private Optional<FileStatus[]> entriesOf(String path) throws IOException {
        org.apache.hadoop.fs.Path folder = locate(path);
        try {
            FileStatus[] entries = files.listStatus(folder);
            boolean isFile = root.isObjectStore()
                    && entries.length == 1
                    && entries[0].getPath().depth() == folder.depth();
            return isFile ? Optional.empty() : Optional.of(entries);
        } catch (FileNotFoundException e) {

            return Optional.empty();
        }
    }

    /** Returns whether the guard may list the folder, at the cost of one page. */
    boolean mayList(String path) throws IOException {
        try {
            files.listStatusIterator(locate(path)).hasNext();
            return true;
        } catch (FileNotFoundException e) {
            return true;
        } catch (AccessDeniedException e) {
            return false;
        }
    }

    FolderListing describe(
            String path,
            long listedAt,
            long modified,
            FileStatus[] entries,
            int subfolders,
            @Nullable FolderState stored,
            String noticed)
            throws IOException {
        List<ListedFile> readable = new ArrayList<>();
        ListedFile inUse = null;
        String empty = "";
        long newest = 0;
        // Some tools mark a folder in a store with an empty object of the same name.
        Set<String> folders = Arrays.stream(entries)
                .filter(FileStatus::isDirectory)
                .map(entry -> entry.getPath().getName())
                .collect(Collectors.toSet());
        for (FileStatus entry : entries) {
            ListedFile file = new ListedFile(entry.getPath().getName(), entry.getLen(), entry.getModificationTime());
            if (entry.isDirectory() || (file.length() == 0 && folders.contains(file.name()))) {
                continue;
            }
            newest = Math.max(newest, file.modified());
            boolean visible = FileNames.isVisible(file.name());
            boolean isNew = stored == null ? file.modified() >= newSince() : !stored.holds(file);
            if (FileNames.isInUse(file.name()) || (visible && isNew && isOpen(entry))) {
                inUse = inUse == null ? file : Comparators.min(inUse, file, MOST_URGENT);
            } else if (visible && file.length() == 0) {
                empty = file.name();
            } else if (visible) {
                readable.add(file);
            }
        }
        // An object store has no time for a folder, and may give the present one.
        long time = timesTell() ? modified : newest;
        boolean settled = inUse == null && empty.isEmpty() && listedAt - time > TICK_MILLIS;
        return new FolderListing(path, listedAt, time, settled, subfolders, readable, inUse, empty, noticed);
    }

    /** Some writers give a file its final name from the start. Only HDFS can tell whether it is still open. */
    private boolean isOpen(FileStatus file) throws IOException {
        try {
            return files instanceof DistributedFileSystem hdfs && !hdfs.isFileClosed(file.getPath());
        } catch (FileNotFoundException gone) {
            return false;
        }
    }

    /** A store has no time for a folder, and takes two requests to say whether it exists, so it is not asked. */
    long timeOf(String path) throws IOException {
        if (root.isObjectStore()) {
            return 0;
        }
        try {
            FileStatus status = files.getFileStatus(locate(path));
            return status.isDirectory() ? status.getModificationTime() : FolderListing.GONE;
        } catch (FileNotFoundException | IllegalArgumentException e) {
            return FolderListing.GONE; // Hadoop throws the latter for an illegal name.
        } catch (AccessControlException e) {
            return 0; // The listing will fail too, and that is reported.
        }
    }

    org.apache.hadoop.fs.Path locate(String path) {
        String below = FolderPaths.isOutside(path)
                ? path.substring(FolderPaths.serverOf(path).length() + 1)
                : path;
        return HadoopFileSystems.path(below.isEmpty() ? root : root.child(below));
    }
}
