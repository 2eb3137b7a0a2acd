package io.hmsguard.admin;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Trades the admin token for a browser session. */
record LoginPage(AdminAccess access, PageRenderer renderer) {
    /** This parameter makes the list of incidents start its own download. */
    static final String EXPORT = "export";

    void addTo(RoutesConfig routes) {
        routes.get("/login", this::form);
        routes.post("/login", this::signIn);
        routes.post("/logout", context -> {
            access.sessions().end(context);
            context.redirect("/login", HttpStatus.SEE_OTHER);
        });
    }

    private void form(Context context) {
        renderer.render(context, "login", Map.of("next", local(context.queryParam("next")), "failed", false));
    }

    private void signIn(Context context) {
        String next = local(context.formParam("next"));
        if (access.isToken(Objects.requireNonNullElse(context.formParam("token"), ""))) {
            access.sessions().begin(context);
            context.redirect(pageFor(next), HttpStatus.SEE_OTHER);
        } else {
            renderer.render(context.status(HttpStatus.UNAUTHORIZED), "login", Map.of("next", next, "failed", true));
        }
    }

    /** A download would leave the form on screen, so the browser goes to the list, which starts it. */
    private static String pageFor(String target) {
        return target.replaceFirst("^/incidents\\.csv(\\?|$)", "/incidents?" + EXPORT + "&");
    }

    /** Accepts only a path on this server, so that a link cannot send someone elsewhere after they sign in. */
    private static String local(@Nullable String target) {
        return target != null && target.matches("/(?![/\\\\])\\p{Graph}*") ? target : "/";
    }
}
