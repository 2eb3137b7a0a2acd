package io.hmsguard.admin;

import gg.jte.Content;
import gg.jte.output.StringOutput;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.Templates;
import io.hmsguard.incident.IncidentRecorder;
import io.hmsguard.policy.LivePolicy;
import io.hmsguard.relay.HealthCheck;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Sends the dashboard's pages, and sends errors as a page to a browser and as JSON to a program. */
public record PageRenderer(
        AdminAccess access, HealthCheck health, LivePolicy policy, IncidentRecorder recorder, List<Feature> features)
        implements Feature.PageWriter {

    @Override
    public void write(Context context, String title, Content body) {
        page(context, "layout", Map.of("title", title, "content", body));
    }

    @Override
    public boolean mayChange(Context context) {
        return access.isSignedIn(context);
    }

    /** Sends a page with the navigation and the warnings that every page shows. */
    void page(Context context, String template, Map<String, Object> values) {
        Map<String, Object> all = new HashMap<>(values);
        all.put(
                "header",
                new PageHeader(
                        context.path(),
                        features.stream()
                                .flatMap(feature -> feature.navigation().stream())
                                .toList(),
                        health.health(),
                        credentialProblems(),
                        !policy.status().problems().isEmpty(),
                        recorder.problem(),
                        features.stream()
                                .flatMap(feature -> feature.banner().stream())
                                .toList(),
                        access.isSignedIn(context)));
        render(context, template, all);
    }

    private List<String> credentialProblems() {
        List<String> problems = new ArrayList<>(health.credentialProblems());
        if (health.actsForNobody()) {
            problems.add(PageHeader.ACTS_FOR_NOBODY);
        }
        return problems;
    }

    void render(Context context, String template, Map<String, Object> values) {
        StringOutput html = new StringOutput();
        Templates.fill(template, values).writeTo(html);
        context.contentType("text/html; charset=utf-8").result(html.toString());
    }

    void error(Context context, int status, String message) {
        boolean browser =
                Objects.requireNonNullElse(context.header("Accept"), "").contains("text/html");
        boolean unauthorised = status == HttpStatus.UNAUTHORIZED.getCode();
        if (browser && unauthorised) {
            String query = context.queryString() == null ? "" : "?" + context.queryString();
            // A form cannot be sent again by a redirect, so the user returns to the section that holds it.
            String next = context.req().getMethod().equals("GET")
                    ? context.path() + query
                    : context.path().replaceFirst("(?<=.)/.*", "");
            context.redirect(PageLinks.to("/login", "next", next));
        } else if (browser
                && status != HttpStatus.FORBIDDEN.getCode()
                && (!access.needsToken() || access.isSignedIn(context))) {
            page(
                    context.status(status),
                    "error",
                    Map.of("title", HttpStatus.forStatus(status).getMessage(), "message", message));
        } else {
            if (unauthorised) {
                context.header("WWW-Authenticate", AdminAccess.challengeFor(context));
            }
            context.status(status).json(Map.of("error", message));
        }
    }
}
