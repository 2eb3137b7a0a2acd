package io.hmsguard.doctor;

import com.google.common.base.Throwables;
import io.hmsguard.config.Values;
import io.hmsguard.files.AllowedRoots;
import io.hmsguard.files.FailureText;
import io.hmsguard.files.FileThreads;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.files.S3Failure;
import io.hmsguard.files.SmallFiles;
import io.hmsguard.schema.AvroSchema;
import io.hmsguard.warehouse.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.RemoteIterator;

/** The file systems, with a limit on each wait. One that is down is not asked again, or every table would wait for it. */
final class TimedFileSystems implements AutoCloseable {
    static final int MAX_ENTRIES = 100_000;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** A file or a folder. */
    record FolderEntry(String name, boolean isFolder, long bytes, Instant modified) {}

    private final HadoopFileSystems hadoop;
    private final FileThreads threads = new FileThreads("doctor-files");
    private final Map<String, IOException> downServers = new HashMap<>();

    TimedFileSystems(HadoopFileSystems hadoop) {
        this.hadoop = hadoop;
    }

    Optional<Location> locate(String text) {
        return Location.parse(text).map(hadoop::qualify);
    }

    /** Lists at most {@link #MAX_ENTRIES}, sorted by name. A folder that does not exist is empty. */
    List<FolderEntry> list(Location folder) throws IOException {
        return await(folder, () -> {
            List<FolderEntry> entries = new ArrayList<>();
            try {
                RemoteIterator<FileStatus> listing =
                        hadoop.fileSystem(folder).listStatusIterator(HadoopFileSystems.path(folder));
                while (entries.size() < MAX_ENTRIES && listing.hasNext()) {
                    FileStatus status = listing.next();
                    entries.add(new FolderEntry(
                            status.getPath().getName(),
                            status.isDirectory(),
                            status.getLen(),
                            Instant.ofEpochMilli(status.getModificationTime())));
                }
            } catch (FileNotFoundException e) {
                return List.of();
            }
            entries.sort(Comparator.comparing(FolderEntry::name));
            return entries;
        });
    }

    boolean exists(Location place) throws IOException {
        return await(place, () -> hadoop.fileSystem(place).exists(HadoopFileSystems.path(place)));
    }

    byte[] readSchema(Location file) throws IOException {
        return await(file, () -> new SmallFiles(hadoop, AvroSchema.MAX_BYTES).read(file, AllowedRoots.ANYWHERE));
    }

    private <T> T await(Location place, Callable<T> work) throws IOException {
        IOException down = downServers.get(place.server());
        if (down != null) {
            throw new IOException(FailureText.describe(down), down);
        }
        try {
            return threads.submit(place, work).get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            IOException silent =
                    new IOException(place.server() + " did not answer within " + Values.format(PATIENCE), e);
            downServers.put(place.server(), silent);
            throw silent;
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (Throwables.getCausalChain(cause).stream().anyMatch(TimedFileSystems::meansDown)
                    || S3Failure.of(cause).filter(S3Failure::isOfWholeBucket).isPresent()) {
                downServers.put(place.server(), new IOException(FailureText.describe(cause), cause));
            }
            throw cause instanceof IOException failure ? failure : new IOException(FailureText.describe(cause), cause);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }

    private static boolean meansDown(Throwable failure) {
        return failure instanceof SocketException
                || failure instanceof SocketTimeoutException
                || failure instanceof UnknownHostException;
    }

    @Override
    public void close() {
        threads.close();
    }
}
