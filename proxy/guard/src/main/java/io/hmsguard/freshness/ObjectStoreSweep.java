package io.hmsguard.freshness;

import com.google.common.base.Splitter;
import io.hmsguard.files.S3Listings;
import io.hmsguard.warehouse.FileNames;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.RemoteIterator;

/**
 * Sweeps a table in S3 with one flat listing, which takes a request for each 1,000 objects rather than for each folder.
 * The keys come sorted, so all that lies in a folder comes together, and only the folders above the last key are held.
 */
final class ObjectStoreSweep {
    private record OpenFolder(String path, List<FileStatus> entries) {}

    private final FolderScan scan;
    private final FolderReader reader;
    private final long startedAt;
    private final Deque<OpenFolder> open = new ArrayDeque<>();

    ObjectStoreSweep(FolderScan scan, long startedAt) {
        this.scan = scan;
        this.reader = scan.reader();
        this.startedAt = startedAt;
    }

    /** Returns how many pages the listing had. */
    long run(S3Listings s3) throws IOException {
        RemoteIterator<? extends FileStatus> listing;
        try {
            listing = s3.everythingBelow(reader.locate(""));
        } catch (FileNotFoundException e) {
            return scan.sweep(); // That reports the missing folder.
        }
        long objects = 0;
        open.push(new OpenFolder("", new ArrayList<>()));
        while (listing.hasNext()) {
            take(listing.next());
            objects++;
        }
        while (open.size() > 1) {
            closeFolder();
        }
        if (open.element().entries.isEmpty()) {
            scan.look("");
        } else {
            closeFolder();
        }
        scan.finishSweep();
        return 1 + objects / S3Listings.PAGE;
    }

    private void take(FileStatus object) throws IOException {
        String top = reader.root().child("").path();
        String key = object.getPath().toUri().getPath();
        if (!key.startsWith(top)) {
            return; // This is the marker of the table's own folder.
        }
        String path = key.substring(top.length());
        if (enter(object.isDirectory() ? path : FileNames.parentOf(path)) && object.isFile()) {
            open.element().entries.add(object);
        }
    }

    /** Makes the folder the innermost open one. Returns false if no query reads it. */
    private boolean enter(String folder) throws IOException {
        while (open.size() > 1 && !(folder + "/").startsWith(open.element().path + "/")) {
            closeFolder();
        }
        for (String name : Splitter.on('/')
                .omitEmptyStrings()
                .split(folder.substring(open.element().path.length()))) {
            String child = FileNames.join(open.element().path, name);
            if (!scan.isWalked(child)) {
                return false;
            }
            open.element().entries.add(new FileStatus(0, true, 0, 0, 0, reader.locate(child)));
            open.push(new OpenFolder(child, new ArrayList<>()));
        }
        return true;
    }

    private void closeFolder() throws IOException {
        OpenFolder folder = open.pop();
        scan.compare(folder.path, folder.entries.toArray(FileStatus[]::new), startedAt);
    }
}
