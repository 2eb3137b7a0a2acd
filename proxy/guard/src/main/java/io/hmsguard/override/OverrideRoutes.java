package io.hmsguard.override;

import io.hmsguard.config.Values;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.QueryParameters;
import io.hmsguard.feature.Templates;
import io.hmsguard.store.StoreException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.javalin.http.NotFoundResponse;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The Overrides page and its API. The admin port lets no request but a read through without the token. */
record OverrideRoutes(LiveOverrides overrides, InstantSource clock, Feature.PageWriter pages) {
    private static final int PAST_ON_PAGE = 100;
    private static final int PAST_IN_API = 1000;

    void addTo(RoutesConfig routes) {
        routes.get("/api/v1/overrides", this::list);
        routes.post("/api/v1/overrides", this::create);
        routes.get(
                "/api/v1/overrides/{id}",
                request -> request.json(
                        found(overrides.find(request.pathParam("id"))).fields(clock.instant())));
        routes.delete(
                "/api/v1/overrides/{id}", request -> request.json(end(request).fields(clock.instant())));
        routes.get("/overrides", request -> page(request, OverrideRequest.of(request::queryParam), ""));
        routes.post("/overrides", this::submit);
        routes.post("/overrides/{id}/end", request -> {
            end(request);
            request.redirect("/overrides", HttpStatus.SEE_OTHER);
        });
    }

    private void list(Context request) throws StoreException {
        String all = QueryParameters.parameter(request, "all");
        overrides.refresh();
        List<TimedOverride> found = new ArrayList<>(overrides.inForce());
        if (!all.isEmpty() && QueryParameters.parsed(() -> Values.bool(all))) {
            found.addAll(overrides.past(PAST_IN_API));
        }
        request.json(Map.of(
                "overrides",
                        found.stream()
                                .map(override -> override.fields(clock.instant()))
                                .toList(),
                "current", overrides.isCurrent()));
    }

    private void create(Context request) throws StoreException {
        try {
            TimedOverride override = overrides.add(OverrideRequest.ofJson(request.body()), request.ip());
            request.status(HttpStatus.CREATED)
                    .header("Location", "/api/v1/overrides/" + override.id())
                    .json(override.fields(clock.instant()));
        } catch (IllegalArgumentException e) {
            throw new BadRequestResponse(String.valueOf(e.getMessage()));
        }
    }

    private void submit(Context request) {
        OverrideRequest form = OverrideRequest.of(request::formParam);
        try {
            overrides.add(form, request.ip());
            request.redirect("/overrides", HttpStatus.SEE_OTHER);
        } catch (IllegalArgumentException e) {
            page(request.status(HttpStatus.BAD_REQUEST), form, String.valueOf(e.getMessage()));
        } catch (StoreException e) {
            page(request.status(HttpStatus.SERVICE_UNAVAILABLE), form, String.valueOf(e.getMessage()));
        }
    }

    private TimedOverride end(Context request) throws StoreException {
        String by = OverrideRequest.author(QueryParameters.parameter(request, "by"), request.ip());
        return found(overrides.end(request.pathParam("id"), by));
    }

    private static TimedOverride found(Optional<TimedOverride> override) {
        return override.orElseThrow(
                () -> new NotFoundResponse("There is no such override. \"hms-guard overrides\" lists their ids."));
    }

    private void page(Context request, OverrideRequest form, String error) {
        Map<String, Object> values = new HashMap<>(Map.of(
                "form", form, "error", error, "inForce", overrides.inForce(), "mayChange", pages.mayChange(request)));
        try {
            values.putAll(Map.of("past", overrides.past(PAST_ON_PAGE), "pastProblem", ""));
        } catch (StoreException e) {
            values.putAll(Map.of("past", List.of(), "pastProblem", String.valueOf(e.getMessage())));
        }
        pages.write(request, "Overrides", Templates.fill("override/overrides", values));
    }
}
