package io.hmsguard.files;

import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.s3a.S3AFileSystem;

/** Creates a file that nobody sees half-written, and only if there is none of that name. */
public final class NewFiles {
    private NewFiles() {}

    /** Fails, and leaves nothing behind, if the folder's store cannot keep one writer from overwriting another. */
    public static void demandSupport(HadoopFileSystems hadoop, Location folder) throws IOException {
        if (hadoop.fileSystem(folder) instanceof S3AFileSystem bucket) {
            ConditionalWrites.demand(bucket, folder);
        }
    }

    /** Returns false if the name is taken. Call {@link #demandSupport} first. */
    public static boolean create(HadoopFileSystems hadoop, Location file, byte[] content) throws IOException {
        FileSystem fileSystem = hadoop.fileSystem(file);
        if (fileSystem instanceof S3AFileSystem bucket) {
            return ConditionalWrites.create(bucket, file, content);
        }
        Location draft = file.parent().child("." + file.name() + "." + UUID.randomUUID() + ".tmp");
        try {
            try (OutputStream out = fileSystem.create(HadoopFileSystems.path(draft), false)) {
                out.write(content);
            }
            if (file.isLocal()) {
                // A local rename would replace the target.
                Files.createLink(Path.of(file.path()), Path.of(draft.path()));
            } else if (!fileSystem.rename(HadoopFileSystems.path(draft), HadoopFileSystems.path(file))) {
                if (fileSystem.exists(HadoopFileSystems.path(file))) {
                    return false;
                }
                throw new IOException("cannot rename " + draft + " to " + file.name());
            }
            return true;
        } catch (FileAlreadyExistsException | org.apache.hadoop.fs.FileAlreadyExistsException taken) {
            return false;
        } finally {
            fileSystem.delete(HadoopFileSystems.path(draft), false);
        }
    }
}
