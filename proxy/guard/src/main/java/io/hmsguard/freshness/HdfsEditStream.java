package io.hmsguard.freshness;

import com.google.common.base.Ticker;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.freshness.FolderNotices.Notice;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.store.Store;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hdfs.DFSInotifyEventInputStream;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.inotify.Event;
import org.apache.hadoop.hdfs.inotify.EventBatch;
import org.apache.hadoop.hdfs.inotify.MissingEventsException;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/** Follows one HDFS's edits, and turns those in watched tables into notices. Its position is stored with them. */
final class HdfsEditStream {
    /** A busy HDFS never runs out of edits, so what has been read is handed on after this long. */
    private static final Duration LONGEST_READ = Duration.ofMillis(200);

    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(5);

    final RetryingTask job;

    private final Store store;
    private final HadoopFileSystems hadoop;
    private final ThrottledLog log;
    private final InstantSource clock;
    private final Ticker ticker;
    private final Location server;
    private final String mark;
    private @Nullable DFSInotifyEventInputStream stream;
    private long position;
    private long saved;
    private long savedAt;

    HdfsEditStream(
            Store store,
            HadoopFileSystems hadoop,
            ThrottledLog log,
            InstantSource clock,
            Ticker ticker,
            Location server) {
        this.store = store;
        this.hadoop = hadoop;
        this.log = log;
        this.clock = clock;
        this.ticker = ticker;
        this.server = server;
        this.mark = "inotify " + server.server();
        this.job = new RetryingTask("Following the edits of " + server.server(), ticker);
    }

    Location server() {
        return server;
    }

    void catchUp(List<WatchedTable> tables) throws IOException {
        boolean done = false;
        try {
            read(stream != null ? stream : open(tables), tables);
            done = true;
        } catch (AccessControlException e) {
            throw new IOException(
                    "inotify needs the HDFS superuser. Run the guard as one, or use another kind of watch", e);
        } finally {
            if (!done) {
                stream = null; // The next stream starts from the stored position.
            }
        }
    }

    private DFSInotifyEventInputStream open(List<WatchedTable> tables) throws IOException {
        if (!(hadoop.fileSystem(server) instanceof DistributedFileSystem hdfs)) {
            throw new IOException("only HDFS has inotify. Use another kind of watch");
        }
        long newest = hdfs.getClient().getNamenode().getCurrentEditLogTxid();
        // A position beyond the newest is that of an HDFS that has since been formatted.
        Optional<Long> stored =
                store.read(handle -> WatchedTableRows.mark(handle, mark)).filter(txid -> txid <= newest);
        position = stored.orElse(newest);
        saved = stored.orElse(-1L);
        if (stored.isEmpty()) {
            tables.forEach(WatchedTable::hastenSweeps);
        }
        stream = hdfs.getInotifyEventStream(position);
        return stream;
    }

    private void read(DFSInotifyEventInputStream edits, List<WatchedTable> tables) throws IOException {
        Set<Location> paths = new LinkedHashSet<>();
        for (long start = ticker.read(); ticker.read() - start < LONGEST_READ.toNanos(); ) {
            EventBatch batch;
            try {
                batch = edits.poll();
            } catch (MissingEventsException e) {
                log.warn("Some edits of " + server.server()
                        + " were purged before they were read, so its tables are swept");
                tables.forEach(WatchedTable::hastenSweeps);
                continue;
            }
            if (batch == null) {
                break;
            }
            Arrays.stream(batch.getEvents())
                    .flatMap(HdfsEditStream::pathsOf)
                    .forEach(path -> paths.add(new Location(server.scheme(), server.authority(), path, "")));
            position = batch.getTxid();
        }
        Collection<Notice> notices = paths.isEmpty() ? List.of() : noticesAbout(paths, tables);
        long now = ticker.read();
        if (!notices.isEmpty() || saved < 0 || (position != saved && now - savedAt >= SAVE_INTERVAL.toNanos())) {
            store.write(handle -> {
                FolderNotices.add(handle, notices, clock.instant());
                WatchedTableRows.setMark(handle, mark, position);
            });
            saved = position;
            savedAt = now;
        }
    }

    /** Returns one notice for each folder. Moving or deleting a table's folder is one edit, so it causes a sweep. */
    private Collection<Notice> noticesAbout(Set<Location> paths, List<WatchedTable> tables) throws IOException {
        TableRoots roots = new TableRoots(WatchedTable.rootsOf(tables), true);
        Set<TableName> moved =
                paths.stream().flatMap(path -> roots.atOrBelow(path.path())).collect(Collectors.toSet());
        tables.stream().filter(table -> moved.contains(table.name)).forEach(WatchedTable::hastenSweeps);

        Map<Location, List<Notice>> outside =
                tables.stream().anyMatch(table -> table.outside.containsKey(server.server()))
                        ? store.read(handle -> roots.noticesOutside(handle, paths))
                        : Map.of();
        Map<List<Object>, Notice> notices = new LinkedHashMap<>();
        Stream.concat(paths.stream().map(roots::noticesInside), outside.values().stream())
                .flatMap(List::stream)
                .forEach(notice -> notices.put(List.of(notice.table(), notice.folder()), notice));
        return notices.values();
    }

    private static Stream<String> pathsOf(Event event) {
        if (event instanceof Event.RenameEvent rename) {
            return Stream.of(rename.getSrcPath(), rename.getDstPath());
        } else if (event instanceof Event.CloseEvent close) {
            return Stream.of(close.getPath());
        } else if (event instanceof Event.TruncateEvent truncate) {
            return Stream.of(truncate.getPath());
        }
        return event instanceof Event.UnlinkEvent unlink ? Stream.of(unlink.getPath()) : Stream.empty();
    }
}
