package io.hmsguard.files;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.slf4j.LoggerFactory;

/** The site's Hadoop file systems. Nothing of Hadoop's is loaded until one is needed. */
public final class HadoopFileSystems implements AutoCloseable {
    private static final String S3A = "org.apache.hadoop.fs.s3a.S3AFileSystem";

    private final HadoopSite site;
    private final Supplier<Optional<Location>> defaultFileSystem = Suppliers.memoize(this::findDefault);
    private final Map<String, FileSystem> open = new ConcurrentHashMap<>();

    public HadoopFileSystems(HadoopSite site) {
        this.site = site;
    }

    private Optional<Location> findDefault() {
        try {
            return Location.parse(FileSystem.getDefaultUri(site.configuration()).toString());
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(HadoopFileSystems.class)
                    .warn("Cannot read Hadoop's configuration (hadoop.conf-dir): {}", e.getMessage());
            return Optional.empty();
        }
    }

    /** Puts a bare path, or a URL with no host, on the default file system. */
    public Location qualify(Location location) {
        return location.isPartial()
                ? defaultFileSystem.get().map(location::qualifiedBy).orElse(location)
                : location;
    }

    /** Throws {@link IllegalArgumentException} if no file system class serves the location. It needs no network. */
    public void demandFileSystem(Location location) {
        String scheme = qualify(location).scheme();
        try {
            if (!isBuiltIn(scheme)) {
                FileSystem.getFileSystemClass(scheme, site.configuration());
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            throw new IllegalArgumentException(
                    "there is no file system for " + scheme + ":// (" + FailureText.describe(Throwables.getRootCause(e))
                            + "); correct the scheme, or add its jars to HMS_GUARD_CLASSPATH",
                    e);
        }
    }

    public static boolean isBuiltIn(String scheme) {
        return scheme.matches("|file|hdfs|https?|s3[an]?");
    }

    /** Trino and others write s3:// where Hadoop has s3a://. A site may name a class of its own for either. */
    public boolean isOnS3(Location location) {
        return location.scheme().matches("s3[an]?")
                && site.configuration()
                        .getTrimmed("fs." + location.scheme() + ".impl", S3A)
                        .equals(S3A);
    }

    /** This may block for as long as the file system takes to start. */
    public FileSystem fileSystem(Location location) throws IOException {
        FileSystem known = open.get(location.server());
        if (known != null) {
            return known;
        }
        // This avoids computeIfAbsent, so that a file system that hangs while it starts holds up no other.
        FileSystem started = start(location);
        FileSystem raced = open.putIfAbsent(location.server(), started);
        if (raced != null) {
            started.close();
        }
        return raced != null ? raced : started;
    }

    private FileSystem start(Location location) throws IOException {
        try {
            URI uri = URI.create(location.server() + "/");
            if (isOnS3(location)) {
                return S3Bucket.open(uri, site.configuration());
            } else if (!location.isLocal()) {
                return FileSystem.newInstance(uri, site.configuration());
            }
            // LocalFileSystem hides .crc files, and fails on a file that was edited after Hadoop wrote it.
            FileSystem raw = new RawLocalFileSystem();
            raw.initialize(uri, site.configuration());
            return raw;
        } catch (RuntimeException | LinkageError e) {
            throw new IOException(
                    "cannot use " + location.server() + ": " + Throwables.getRootCause(e)
                            + ". Check hadoop.conf-dir and HMS_GUARD_CLASSPATH",
                    e);
        }
    }

    public static Path path(Location location) {
        return new Path(
                location.scheme(), location.authority().isEmpty() ? null : location.authority(), location.path());
    }

    @Override
    public void close() throws IOException {
        for (FileSystem fileSystem : open.values()) {
            fileSystem.close();
        }
    }
}
