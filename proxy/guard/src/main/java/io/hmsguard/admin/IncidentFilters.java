package io.hmsguard.admin;

import static io.hmsguard.feature.QueryParameters.parameter;
import static io.hmsguard.feature.QueryParameters.parsed;

import io.hmsguard.config.Values;
import io.hmsguard.feature.QueryParameters;
import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.IncidentQuery;
import io.hmsguard.incident.Verdict;
import io.javalin.http.Context;
import java.time.Instant;

/** The filters of an incident list, as its URL gives them. An empty filter matches every incident. */
public record IncidentFilters(
        String text, String table, String user, String rule, String outcome, String period, String after) {

    static IncidentFilters of(Context context) {
        return new IncidentFilters(
                QueryParameters.unbounded(context, "q"),
                parameter(context, "table"),
                parameter(context, "user"),
                parameter(context, "rule"),
                parameter(context, "outcome"),
                parameter(context, "period"),
                parameter(context, "after"));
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

    IncidentFilters withText(String other) {
        return new IncidentFilters(other, table, user, rule, outcome, period, after);
    }

    public boolean anySet() {
        return !(text + table + user + rule + outcome + period).isEmpty();
    }

    /** Returns a link to that path with these filters, starting at that place in the list. */
    public String link(String path, String from) {
        return PageLinks.to(
                path, "q", text, "table", table, "user", user, "rule", rule, "outcome", outcome, "period", period,
                "after", from);
    }
}
