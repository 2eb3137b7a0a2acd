package io.hmsguard.flume.envelope;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The files of the schema folder, reached in the way that Flume's Avro serializer will reach them. */
interface SchemaFiles {
    /** Throws {@link IllegalArgumentException} if the serializer could not read from that URL. */
    static SchemaFiles at(String url) {
        String folder = url.endsWith("/") ? url : url + "/";
        String lowerCase = folder.toLowerCase(Locale.ROOT);
        if (lowerCase.startsWith("hdfs://")) {
            return new HdfsSchemaFiles("hdfs" + folder.substring("hdfs".length()));
        } else if (lowerCase.startsWith("file:")) {
            return new LocalSchemaFiles(URI.create(folder.replace(" ", "%20")));
        }
        throw new IllegalArgumentException("neither hdfs:// nor file:");
    }

    /** The URL ends in a slash. */
    String folderUrl();

    boolean folderExists() throws IOException;

    /** Returns null only if the file system says that there is no such file. */
    @Nullable
    InputStream open(String fileName) throws IOException;
}
