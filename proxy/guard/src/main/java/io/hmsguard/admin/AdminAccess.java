package io.hmsguard.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.hmsguard.config.ConfigException;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.AdminToken;
import io.hmsguard.store.Store;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.UnauthorizedResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who may use the admin port.  */
public final class AdminAccess {

    private static final String BEARER = "Bearer ";

    private static final String BASIC = "Basic ";

    /** SNS and Ceph can send only a user and a password, so this path also takes the token as the password. */
    private static final String ROLLS = "/api/v1/rolls";

    private static final Set<String> HEALTH = Set.of("/healthz", "/readyz");
    /** These paths need no token, because they only draw the login form. */
    private static final Set<String> LOGIN =
            Set.of("/login", "/assets/dashboard.css", "/assets/control.css", "/assets/logo.svg");

    /** These paths take a POST on the same terms as a page, because they change no decision of the guard. */
    private static final Set<String> POSTS_LIKE_PAGES = Set.of("/logout", "/incidents", ROLLS);

    private final String token;
    private final boolean readingNeedsToken;
    private final BrowserSessions sessions;

    public AdminAccess(Settings settings, Store store, InstantSource clock) throws ConfigException, IOException {
        HostAndPort listen = settings.admin().listen();

        this.readingNeedsToken = settings.admin().tokenFile() != null;
        if (!readingNeedsToken && !InetAddress.getByName(listen.getHost()).isLoopbackAddress()) {
            throw new IOException("the admin port " + listen + " is beyond loopback, so it needs a token. Make one"
                    + " (openssl rand -hex 32 > admin.token) and set admin.token-file in the settings");
        }
        this.token = AdminToken.forGuard(settings);
        this.sessions = new BrowserSessions(token, store, clock);
    }

    /** Returns whether pages need the token. Changes always do. */
    boolean needsToken() {
        return readingNeedsToken;
    }

    void check(Context context) {
        if (HEALTH.contains(context.path())) {
            return;
        }
        boolean reads = Set.of("GET", "HEAD").contains(context.req().getMethod());
        if (!reads && isFromAnotherOrigin(context)) {
            throw new ForbiddenResponse("Another site may not change anything here.");
        }
        if (!readingNeedsToken && !namesLoopback(context.host())) {
            // A page elsewhere can point its own name at 127.0.0.1, and would then count as the same origin.
            throw new ForbiddenResponse("Open this as localhost, or set admin.token-file to use another name.");
        }
        boolean changes = !reads && !POSTS_LIKE_PAGES.contains(context.path());
        if ((readingNeedsToken || changes) && !LOGIN.contains(context.path()) && !isSignedIn(context)) {
            throw new UnauthorizedResponse("Send the admin token as \"Authorization: Bearer TOKEN\".");
        }
    }

    boolean isSignedIn(Context context) {
        String authorization = Objects.requireNonNullElse(context.header("Authorization"), "");
        if (authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            return isToken(authorization.substring(BEARER.length()));
        }
        if (context.path().equals(ROLLS) && authorization.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            return isToken(passwordIn(authorization.substring(BASIC.length())));
        }
        return sessions.isOpen(context);
    }

    private static String passwordIn(String credentials) {
        try {
            String userAndPassword = new String(Base64.getDecoder().decode(credentials.strip()), UTF_8);
            return userAndPassword.substring(userAndPassword.indexOf(':') + 1);
        } catch (IllegalArgumentException notBase64) {
            return "";
        }
    }

    /** Returns the header {@code WWW-Authenticate}. SNS sends its password only once it has been asked for one. */
    static String challengeFor(Context context) {
        return context.path().equals(ROLLS) ? "Basic realm=\"hms-guard\", Bearer" : "Bearer";
    }

    boolean isToken(String candidate) {
        return same(candidate.strip(), token);
    }

    BrowserSessions sessions() {
        return sessions;
    }

    static boolean same(String given, String expected) {
        return MessageDigest.isEqual(given.getBytes(UTF_8), expected.getBytes(UTF_8));
    }

    private static boolean isFromAnotherOrigin(Context context) {
        String site = context.header("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        String origin = context.header("Origin");
        return origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(context.host());
    }

    private static boolean namesLoopback(@Nullable String hostHeader) {
        try {
            String host = HostAndPort.fromString(Objects.requireNonNullElse(hostHeader, "localhost"))
                    .getHost();
            return host.equalsIgnoreCase("localhost")
                    || InetAddresses.forString(host).isLoopbackAddress();
        } catch (IllegalArgumentException notAnAddress) {
            return false;
        }
    }
}
