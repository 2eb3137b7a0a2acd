package io.hmsguard.flume.envelope;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.jspecify.annotations.Nullable;

/** Reads local files without Hadoop, whose local file system reports an unreadable file as "not found". */
final class LocalSchemaFiles implements SchemaFiles {
    private final URI url;
    private final Path folder;

    LocalSchemaFiles(URI url) {
        this.url = url;
        this.folder = Paths.get(url);
    }

    @Override
    public String folderUrl() {
        return url.toString();
    }

    @Override
    public boolean folderExists() {
        return Files.isDirectory(folder);
    }

    @Override
    public @Nullable InputStream open(String fileName) throws IOException {
        Path file = folder.resolve(fileName);
        try {
            return Files.isDirectory(file) ? null : Files.newInputStream(file);
        } catch (NoSuchFileException e) {
            return null;
        }
    }
}
