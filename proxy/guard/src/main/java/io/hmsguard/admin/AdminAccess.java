package io.hmsguard.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Longs;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.ConfigProblem;
import io.hmsguard.settings.Settings;
import io.javalin.http.Context;
import io.javalin.http.Cookie;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.SameSite;
import io.javalin.http.UnauthorizedResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who may use the admin port. A browser's session is a time signed with the token, so a new token ends every session. */
public final class AdminAccess {
    private static final String COOKIE = "hms-guard-session";
    private static final String BEARER = "Bearer ";
    private static final Duration SESSION = Duration.ofHours(12);
    private static final int MIN_TOKEN_LENGTH = 16;
    private static final Set<String> HEALTH = Set.of("/healthz", "/readyz");
    /** These paths need no token, because they only draw the login form. */
    private static final Set<String> LOGIN = Set.of("/login", "/assets/dashboard.css", "/assets/logo.svg");

    private final @Nullable String token;
    private final InstantSource clock;

    public AdminAccess(Settings.Admin settings, InstantSource clock) throws ConfigException, IOException {
        this.clock = clock;
        this.token = settings.tokenFile() == null ? null : readToken(settings.tokenFile());
        if (token == null && !InetAddress.getByName(settings.listen().getHost()).isLoopbackAddress()) {
            throw new IOException(
                    "the admin port " + settings.listen() + " is beyond loopback, so it needs a token. Make one"
                            + " (openssl rand -hex 32 > admin.token) and set admin.token-file in the settings");
        }
    }

    private static String readToken(Path file) throws ConfigException {
        String text = ConfigFile.read(file).text().strip();
        if (text.length() < MIN_TOKEN_LENGTH || !text.matches("\\p{Graph}+")) {
            throw new ConfigException(List.of(new ConfigProblem(
                    file.toString(),
                    0,
                    "the token must be one word of at least " + MIN_TOKEN_LENGTH
                            + " ASCII characters; make one with: openssl rand -hex 32")));
        }
        return text;
    }

    boolean needsToken() {
        return token != null;
    }

    void check(Context context) {
        if (HEALTH.contains(context.path())) {
            return;
        }
        if (!Set.of("GET", "HEAD").contains(context.req().getMethod()) && isFromAnotherOrigin(context)) {
            throw new ForbiddenResponse("Another site may not change anything here.");
        }
        if (token == null && !namesLoopback(context.host())) {
            // A page elsewhere can point its own name at 127.0.0.1, and would then count as the same origin.
            throw new ForbiddenResponse("Open this as localhost, or set admin.token-file to use another name.");
        }
        if (token != null && !LOGIN.contains(context.path()) && !isSignedIn(context)) {
            throw new UnauthorizedResponse("Send the admin token as \"Authorization: Bearer TOKEN\".");
        }
    }

    boolean isSignedIn(Context context) {
        String authorization = Objects.requireNonNullElse(context.header("Authorization"), "");
        if (authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            return isToken(authorization.substring(BEARER.length()));
        }
        String session = Objects.requireNonNullElse(context.cookie(COOKIE), "");
        Long expiry = Longs.tryParse(session.split("\\.", 2)[0]);
        return expiry != null && expiry > clock.instant().getEpochSecond() && same(session, sessionUntil(expiry));
    }

    boolean isToken(String candidate) {
        return token != null && same(candidate.strip(), token);
    }

    void signIn(Context context) {
        setCookie(context, sessionUntil(clock.instant().plus(SESSION).getEpochSecond()), SESSION);
    }

    void signOut(Context context) {
        setCookie(context, "", Duration.ZERO);
    }

    private static void setCookie(Context context, String value, Duration lifetime) {
        boolean https = String.valueOf(context.header("Origin")).startsWith("https:");
        Cookie cookie = new Cookie(COOKIE, value, "/", (int) lifetime.toSeconds(), https, true);
        cookie.setSameSite(SameSite.LAX);
        context.cookie(cookie);
    }

    private String sessionUntil(long expiry) {
        return token == null
                ? ""
                : expiry + "." + Hashing.hmacSha256(token.getBytes(UTF_8)).hashLong(expiry);
    }

    private static boolean same(String given, String expected) {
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
