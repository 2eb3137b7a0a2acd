package io.hmsguard.incident;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.codahale.metrics.Meter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Suppliers;
import com.google.common.base.Ticker;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.ThrottledLog;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes a line for each new incident to the guard's log. The audit file, if there is one, gets incidents, changes and
 * overrides as JSON.
 */
public final class AuditLog {
    private static final int MAX_PENDING_EVENTS = 10_000;
    private static final Supplier<JsonMapper> JSON = Suppliers.memoize(JsonMapper::new);

    private final BlockingQueue<Incident> queue = new ArrayBlockingQueue<>(RecordBuffer.MAX_PENDING);
    private final BlockingQueue<Map<String, @Nullable Object>> events = new ArrayBlockingQueue<>(MAX_PENDING_EVENTS);
    private final @Nullable Path file;
    private final Meter dropped;
    private final ThrottledLog log;
    private boolean failing;

    public AuditLog(@Nullable Path file, Metrics metrics, Ticker ticker) {
        this.file = file;
        this.dropped = metrics.counter(IncidentMetrics.RECORDS_DROPPED, "audit_log");
        this.log = new ThrottledLog(AuditLog.class, ticker);
    }

    /** Drops the incident if the queue is full, because a client's thread must never block here. */
    public void add(Incident incident) {
        if (!queue.offer(incident)) {
            dropped.mark();
        }
    }

    /** Adds a line that is not an incident's, and has a field {@code type} to tell it from one. It never blocks. */
    public void add(String type, Map<String, @Nullable Object> fields) {
        if (file != null) {
            Map<String, @Nullable Object> line = new LinkedHashMap<>();
            line.put("type", type);
            line.putAll(fields);
            if (!events.offer(line)) {
                dropped.mark();
            }
        }
    }

    public synchronized void flush() {
        List<Incident> incidents = new ArrayList<>();
        queue.drainTo(incidents);
        incidents.forEach(incident -> log.warn(describe(incident)));
        if (file != null) {
            List<Map<String, @Nullable Object>> records = new ArrayList<>();
            incidents.forEach(incident -> records.add(incident.fields()));
            events.drainTo(records);
            if (!records.isEmpty()) {
                append(file, records);
            }
        }
    }

    /** Opens the file each time, so that it can be rotated by renaming. */
    private void append(Path path, List<Map<String, @Nullable Object>> records) {
        try {
            StringBuilder lines = new StringBuilder();
            for (Map<String, @Nullable Object> fields : records) {
                lines.append(JSON.get().writeValueAsString(fields)).append('\n');
            }
            Files.write(path, lines.toString().getBytes(StandardCharsets.UTF_8), CREATE, APPEND);
            failing = false;
        } catch (IOException e) {
            dropped.mark(records.size());
            if (!failing) {
                log.warn("Cannot write the audit log " + path + " (" + e + "); check incidents.audit-log");
            }
            failing = true;
        }
    }

    private static String describe(Incident incident) {
        IncidentDetails details = incident.details();
        return "Incident %s, %s: %s%s by %s at %s%s: %s"
                .formatted(
                        incident.id(),
                        details.verdict().label(),
                        details.method(),
                        details.table().equals(TableName.NONE) ? "" : " of " + details.table(),
                        details.caller().user(),
                        details.caller().addressText(),
                        details.selection().isEmpty() ? "" : ", selecting " + details.selection(),
                        details.reason());
    }
}
