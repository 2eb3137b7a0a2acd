package io.hmsguard.incident;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Records that wait to be stored, with repeats already added up. */
record RecordBatch(Map<String, IncidentChange> incidents, Map<TrafficKey, Volume> traffic) {
    /** An incident's latest state, and how many of its calls are not stored yet. */
    record IncidentChange(Incident incident, long newCalls) {
        boolean isNew() {
            return newCalls == incident.calls();
        }
    }

    record TrafficKey(Instant minute, ObservedListing listing, List<String> rules) {}

    record Volume(long calls, long rows) {
        Volume plus(Volume more) {
            return new Volume(calls + more.calls, rows + more.rows);
        }
    }

    static RecordBatch empty() {
        return new RecordBatch(new HashMap<>(), new HashMap<>());
    }

    int size() {
        return incidents.size() + traffic.size();
    }
}
