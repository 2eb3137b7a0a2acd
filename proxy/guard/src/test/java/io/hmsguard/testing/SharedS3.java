package io.hmsguard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.sandbox.SeaweedFS;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** One real S3 store for all tests, each of which takes a folder of its own. */
public final class SharedS3 {
    private static final AtomicInteger NEXT_FOLDER = new AtomicInteger();
    private static SeaweedFS running;
    private static FileSystem files;

    private SharedS3() {}

    /** Skips the test where SeaweedFS is not installed. */
    public static synchronized SeaweedFS get() {
        if (running == null) {
            try {
                running = new SeaweedFS(Programs.onPath(SeaweedFS.PROGRAM));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return running;
    }

    /** Returns the folder's URL. */
    public static String newFolder() {
        return get().url("/test" + NEXT_FOLDER.incrementAndGet());
    }

    public static synchronized FileSystem files() throws IOException {
        if (files == null) {
            Configuration conf = new Configuration();
            get().hadoopSettings().forEach(conf::set);
            conf.set("fs.s3a.input.stream.type", "classic");
            files = FileSystem.newInstance(URI.create(get().url("/")), conf);
        }
        return files;
    }

    public static void write(String url, String text) throws IOException {
        write(url, text.getBytes(UTF_8));
    }

    public static void write(String url, byte[] bytes) throws IOException {
        try (OutputStream out = files().create(new Path(url), true)) {
            out.write(bytes);
        }
    }

    public static String read(String url) throws IOException {
        try (InputStream in = files().open(new Path(url))) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    /** The setting that gives a guard the site's configuration. */
    public static String setting() throws IOException {
        return setting(get().hadoopSettings());
    }

    public static String setting(Map<String, String> hadoopSettings) throws IOException {
        return "hadoop: {conf-dir: '" + get().confDir(hadoopSettings) + "'}";
    }
}
