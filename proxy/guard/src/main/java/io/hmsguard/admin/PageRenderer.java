package io.hmsguard.admin;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Draws pages, whose templates escape all text, and errors in the form that the asker can read. */
final class PageRenderer {
    private final TemplateEngine templates = TemplateEngine.createPrecompiled(ContentType.Html);
    private final Sources sources;
    private final AdminAccess access;

    PageRenderer(Sources sources, AdminAccess access) {
        this.sources = sources;
        this.access = access;
    }

    /** A page with the navigation and the warnings that every page shows. */
    void page(Context context, String template, Map<String, Object> values) {
        Map<String, Object> all = new HashMap<>(values);
        all.put(
                "frame",
                new PageHeader(
                        context.path(),
                        sources.health().health(),
                        credentialProblems(),
                        sources.policy().status(),
                        sources.recorder().problem(),
                        access.needsToken()));
        render(context, template, all);
    }

    private List<String> credentialProblems() {
        List<String> problems = new ArrayList<>(sources.health().credentialProblems());
        if (sources.health().actsForNobody()) {
            problems.add(PageHeader.ACTS_FOR_NOBODY);
        }
        return problems;
    }

    void render(Context context, String template, Map<String, Object> values) {
        StringOutput html = new StringOutput();
        templates.render(template + ".jte", values, html);
        context.contentType("text/html; charset=utf-8").result(html.toString());
    }

    void error(Context context, int status, String message) {
        boolean browser =
                Objects.requireNonNullElse(context.header("Accept"), "").contains("text/html");
        boolean unauthorised = status == HttpStatus.UNAUTHORIZED.getCode();
        if (browser && unauthorised) {
            String query = context.queryString() == null ? "" : "?" + context.queryString();
            context.redirect(PageLinks.to("/login", "next", context.path() + query));
        } else if (browser
                && status != HttpStatus.FORBIDDEN.getCode()
                && (!access.needsToken() || access.isSignedIn(context))) {
            page(
                    context.status(status),
                    "error",
                    Map.of("title", HttpStatus.forStatus(status).getMessage(), "message", message));
        } else {
            if (unauthorised) {
                context.header("WWW-Authenticate", "Bearer");
            }
            context.status(status).json(Map.of("error", message));
        }
    }
}
