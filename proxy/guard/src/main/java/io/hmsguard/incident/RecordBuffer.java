package io.hmsguard.incident;

import com.codahale.metrics.Meter;
import io.hmsguard.metrics.Metrics;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** The bounded buffer between client threads, which add to it and never wait, and the thread that stores it. */
public final class RecordBuffer {
    /** Incidents and traffic each have this bound, so that a flood of one cannot push out the other. */
    static final int MAX_PENDING = 2500;

    private final Meter dropped;
    private RecordBatch pending = RecordBatch.empty();

    public RecordBuffer(Metrics metrics) {
        this.dropped = metrics.counter(IncidentMetrics.RECORDS_DROPPED, "store");
    }

    synchronized void add(Incident incident, long newCalls) {
        if (pending.incidents().size() >= MAX_PENDING && !pending.incidents().containsKey(incident.id())) {
            dropped.mark();
            return;
        }
        pending.incidents()
                .merge(
                        incident.id(),
                        new RecordBatch.IncidentChange(incident, newCalls),
                        (before, after) -> new RecordBatch.IncidentChange(incident, before.newCalls() + newCalls));
    }

    synchronized void add(ObservedListing listing, Instant time, long rows, List<String> rules) {
        RecordBatch.TrafficKey key = new RecordBatch.TrafficKey(time.truncatedTo(ChronoUnit.MINUTES), listing, rules);
        if (pending.traffic().size() >= MAX_PENDING && !pending.traffic().containsKey(key)) {
            dropped.mark();
            return;
        }
        pending.traffic().merge(key, new RecordBatch.Volume(1, rows), RecordBatch.Volume::plus);
    }

    synchronized RecordBatch take() {
        RecordBatch taken = pending;
        pending = RecordBatch.empty();
        return taken;
    }
}
