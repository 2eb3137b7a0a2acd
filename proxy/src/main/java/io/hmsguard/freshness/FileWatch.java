package io.hmsguard.freshness;

import io.hmsguard.config.FreshnessPolicy.Watch;
import io.hmsguard.config.Location;
import io.hmsguard.files.FileThreads;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Starts the jobs that watch files, when each is due. Sweeps have threads of their own, since they take long. */
final class FileWatch implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final Duration AFTER_SWEEPS_ONLY = Duration.ofDays(3650);
    private static final int NOTICES_AT_ONCE = 500;

    private final Context context;
    private final FileThreads scans = new FileThreads("scan");
    private final FileThreads sweeps = new FileThreads("sweep");
    private final FileThreads registrations = new FileThreads("register");
    private final FileThreads edits = new FileThreads("inotify");
    private final Map<String, EditStream> streams = new ConcurrentHashMap<>();

    FileWatch(Context context) {
        this.context = context;
    }

    void tick(Collection<WatchedTable> tables, Backlog backlog) {
        Map<String, List<WatchedTable>> followed = new HashMap<>();
        for (WatchedTable table : tables) {
            table.root().ifPresent(root -> {
                watch(table, root, backlog);
                if (table.rule.watch() == Watch.INOTIFY) {
                    streams.computeIfAbsent(root.server(), server -> new EditStream(context, root));
                    followed.computeIfAbsent(root.server(), server -> new ArrayList<>())
                            .add(table);
                }
            });
        }
        streams.keySet().retainAll(followed.keySet());
        streams.forEach((server, stream) -> stream.job.startIfDue(
                PAUSE,
                work -> edits.submit(stream.server(), work),
                () -> stream.catchUp(followed.getOrDefault(server, List.of()))));
    }

    private void watch(WatchedTable table, Location root, Backlog backlog) {
        table.sweep.startIfDue(table.rule.sweepInterval(), work -> sweeps.submit(root, work), () -> sweep(table, root));
        if (table.isSwept()) {
            table.survey.startIfDue(
                    AFTER_SWEEPS_ONLY, work -> sweeps.submit(root, work), new Survey(context, table)::run);
        }
        if (table.isSwept()
                && (table.rule.watch() == Watch.POLL || !streamProblem(table).isEmpty())) {
            table.poll.startIfDue(
                    table.rule.pollInterval(),
                    work -> scans.submit(root, work),
                    () -> new Scan(context, table, root, Scan.Purpose.POLL).poll());
        }
        if (backlog.has(table.name, Backlog.Stage.NOTICES)) {
            table.notices.startIfDue(PAUSE, work -> scans.submit(root, work), () -> followNotices(table, root));
        }
        if (backlog.has(table.name, Backlog.Stage.FOLDERS)) {
            table.registration.startIfDue(
                    PAUSE, work -> registrations.submit(root, work), new Registrar(context, table)::run);
        }
    }

    /** Why the table's edits cannot be followed, in which case it is polled; empty if they can or need not. */
    String streamProblem(WatchedTable table) {
        return table.root()
                .filter(root -> table.rule.watch() == Watch.INOTIFY)
                .map(root -> streams.get(root.server()))
                .map(stream -> stream.job.problem())
                .orElse("");
    }

    private void sweep(WatchedTable table, Location root) throws IOException {
        long start = context.clock().millis();
        new Scan(context, table, root, Scan.Purpose.SWEEP).sweep();
        context.store().write(handle -> WatchTable.setSwept(handle, table.name, start));
        table.sweptAt = start;
        table.survey.hasten();
    }

    private void followNotices(WatchedTable table, Location root) throws IOException {
        Instant readAt = context.clock().instant();
        List<Notices.Notice> notices = context.store().read(handle -> Notices.of(handle, table.name, NOTICES_AT_ONCE));
        new Scan(context, table, root, Scan.Purpose.NOTICE).follow(notices);
        context.store().write(handle -> Notices.done(handle, notices, readAt));
    }

    @Override
    public void close() {
        List.of(scans, sweeps, registrations, edits).forEach(FileThreads::close);
    }
}
