package io.hmsguard.admin;

import io.hmsguard.config.Values;
import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.IncidentQuery;
import io.hmsguard.incident.Verdict;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Supplier;

/** The filters of an incident list, as they stand in its URL. An empty one asks nothing. */
public record IncidentFilters(
        String text, String table, String user, String rule, String outcome, String period, String after) {
    private static final int MAX_LENGTH = 4000;

    static IncidentFilters of(Context context) {
        return new IncidentFilters(
                parameter(context, "q"),
                parameter(context, "table"),
                parameter(context, "user"),
                parameter(context, "rule"),
                parameter(context, "outcome"),
                parameter(context, "period"),
                parameter(context, "after"));
    }

    static String parameter(Context context, String name) {
        String value = Objects.requireNonNullElse(context.queryParam(name), "");
        if (value.length() > MAX_LENGTH) {
            throw new BadRequestResponse("\"" + name + "\" is longer than " + MAX_LENGTH + " characters.");
        }
        return value;
    }

    /** Turns a parser's complaint into a reply. */
    static <T> T parsed(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw new BadRequestResponse(String.valueOf(e.getMessage()));
        }
    }

    IncidentQuery toQuery(Instant now) {
        return parsed(() -> new IncidentQuery(
                period.isEmpty() ? Instant.EPOCH : DashboardPeriod.parse(period).start(now),
                text,
                table,
                user,
                rule,
                outcome.isEmpty() ? null : Values.oneOf(Verdict.class).apply(outcome),
                after.isEmpty() ? null : IncidentQuery.Cursor.parse(after)));
    }

    public boolean anySet() {
        return !(text + table + user + rule + outcome + period).isEmpty();
    }

    /** These filters on that path, from that place in the list. */
    public String link(String path, String from) {
        return PageLinks.to(
                path, "q", text, "table", table, "user", user, "rule", rule, "outcome", outcome, "period", period,
                "after", from);
    }
}
