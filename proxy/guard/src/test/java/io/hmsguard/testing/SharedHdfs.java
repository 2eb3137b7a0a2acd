package io.hmsguard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import io.hmsguard.sandbox.Hdfs;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** One real HDFS for all tests, each of which takes a folder of its own. */
public final class SharedHdfs {
    private static final Supplier<Hdfs> RUNNING = Suppliers.memoize(() -> {
        try {
            return new Hdfs();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    });
    private static final AtomicInteger NEXT_FOLDER = new AtomicInteger();

    private SharedHdfs() {}

    public static Hdfs get() {
        return RUNNING.get();
    }

    public static String newFolder() {
        return "/test" + NEXT_FOLDER.incrementAndGet();
    }

    public static FileSystem files() throws IOException {
        Configuration conf = new Configuration();
        Hdfs.CLIENT_SETTINGS.forEach(conf::set);
        return FileSystem.get(URI.create(get().url("/")), conf);
    }

    public static org.apache.hadoop.fs.Path at(String path) {
        return new org.apache.hadoop.fs.Path(path);
    }

    public static void write(String path, String text) throws IOException {
        try (OutputStream out = files().create(at(path), true)) {
            out.write(text.getBytes(UTF_8));
        }
    }

    /** The setting that gives a guard the site's configuration. */
    public static String setting() {
        return "hadoop: {conf-dir: '" + get().confDir() + "'}";
    }
}
