package io.hmsguard.sandbox.trino;

import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.local.LocalFileSystem;
import java.io.IOException;
import java.nio.file.Path;

/** The stock class lists {@code file:} folders as {@code local:} paths, and the connector then reads no rows. */
final class FileSchemeFileSystem extends LocalFileSystem {
    FileSchemeFileSystem() {
        super(Path.of("/"));
    }

    @Override
    public FileIterator listFiles(Location folder) throws IOException {
        FileIterator files = super.listFiles(folder);
        return new FileIterator() {
            @Override
            public boolean hasNext() throws IOException {
                return files.hasNext();
            }

            @Override
            public FileEntry next() throws IOException {
                FileEntry file = files.next();
                String relative =
                        file.location().path().substring(folder.path().length()).replaceFirst("^/", "");
                return new FileEntry(folder.appendPath(relative), file.length(), file.lastModified(), file.blocks());
            }
        };
    }
}
