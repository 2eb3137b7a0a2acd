package io.hmsguard.change;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.hmsguard.config.Values;
import io.hmsguard.feature.QueryParameters;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The criteria of a search for changes, as the page and the API take them. An empty one matches all. */
public record ChangeQuery(String text, String table, String user, String outcome, String period, String after) {
    private static final int MAX_WORDS = 10;

    static ChangeQuery of(Context request) {
        ChangeQuery query = new ChangeQuery(
                parameter(request, "q").strip(),
                parameter(request, "table").replace("`", "").strip().toLowerCase(Locale.ROOT),
                parameter(request, "user").strip(),
                parameter(request, "outcome").strip(),
                parameter(request, "period").strip(),
                parameter(request, "after"));
        QueryParameters.parsed(query::wantedOutcome);
        QueryParameters.parsed(query::span);
        if (query.words().size() > MAX_WORDS) {
            throw new BadRequestResponse("Search for at most " + MAX_WORDS + " words.");
        } else if (!query.after.matches("(\\d{1,15}-\\w+)?")) {
            throw new BadRequestResponse("\"after\" must be the \"next\" of an earlier reply.");
        }
        return query;
    }

    private static String parameter(Context request, String name) {
        return QueryParameters.parameter(request, name);
    }

    List<String> words() {
        return Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().splitToList(text);
    }

    Optional<Change.ChangeOutcome> wantedOutcome() {
        return Optional.of(outcome).filter(given -> !given.isEmpty()).map(Values.oneOf(Change.ChangeOutcome.class));
    }

    Optional<Duration> span() {
        return Optional.of(period).filter(given -> !given.isEmpty()).map(Values::duration);
    }

    public boolean anySet() {
        return !(text + table + user + outcome + period).isEmpty();
    }
}
