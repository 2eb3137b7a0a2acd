package io.hmsguard.incident;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A search for incidents, newest first. A criterion that is an empty string matches every incident.
 *
 * @param text an incident's id, a refusal that holds one, or part of a table, user, address, rule or filter
 * @param after the last incident of the page before
 */
public record IncidentQuery(
        Instant since,
        String text,
        String table,
        String user,
        String rule,
        @Nullable Verdict verdict,
        @Nullable Cursor after) {

    /** A position in the list. Unlike an offset, it costs the same on every page and does not shift with new incidents. */
    public record Cursor(long firstSeenMillis, String id) {
        public static Cursor at(Incident incident) {
            return new Cursor(incident.firstSeen().toEpochMilli(), incident.id());
        }

        public static Cursor parse(String text) {
            if (!text.matches("\\d{1,15}-\\w{1,32}")) {
                throw new IllegalArgumentException("\"after\" must be the \"next\" value of an earlier page");
            }
            int dash = text.indexOf('-');
            return new Cursor(Long.parseLong(text.substring(0, dash)), text.substring(dash + 1));
        }

        @Override
        public String toString() {
            return firstSeenMillis + "-" + id;
        }
    }

    public static IncidentQuery ofTable(String table, Instant since) {
        return new IncidentQuery(since, "", table, "", "", null, null);
    }

    public IncidentQuery after(Cursor cursor) {
        return new IncidentQuery(since, text, table, user, rule, verdict, cursor);
    }
}
