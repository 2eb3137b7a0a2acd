package io.hmsguard.flume.envelope;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Reads only from the default file system, as the serializer does: a URL on another would block the sink. */
final class HdfsSchemaFiles implements SchemaFiles {
    private final String url;
    private final Path folder;
    private final Configuration hadoop = new Configuration();

    HdfsSchemaFiles(String url) {
        this.url = url;
        this.folder = new Path(url);
        // The sinks get the same cached FileSystem, and still need it to close their files while Flume shuts down.
        hadoop.setBoolean("fs.automatic.close", false);
    }

    @Override
    public String folderUrl() {
        return url;
    }

    @Override
    public boolean folderExists() throws IOException {
        return fileSystem().exists(folder);
    }

    @Override
    public @Nullable InputStream open(String fileName) throws IOException {
        try {
            return fileSystem().open(new Path(folder, fileName));
        } catch (FileNotFoundException e) {
            return null;
        }
    }

    private FileSystem fileSystem() throws IOException {
        try {
            FileSystem files = FileSystem.get(hadoop);
            files.makeQualified(folder);
            return files;
        } catch (IllegalArgumentException e) {
            throw new IOException(
                    "Flume reads schemas only from fs.defaultFS, so that must be up and hold schemaURL: "
                            + e.getMessage(),
                    e);
        }
    }
}
