package io.hmsguard.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import io.javalin.http.Context;
import io.javalin.http.Cookie;
import io.javalin.http.SameSite;
import io.javalin.http.ServiceUnavailableResponse;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The sessions of browsers. One is an expiry and a random id, signed with the admin token. So it holds on every guard
 * with that token, even while the state store is down, and a new token ends them all. Only signing out is stored.
 */
final class BrowserSessions {
    private static final Duration LIFETIME = Duration.ofHours(12);

    /** The time is in milliseconds since 1970. */
    private record BrowserSession(long expiresAt, String id) {}

    private final HashFunction signer;
    private final String cookieName;
    private final Store store;
    private final InstantSource clock;
    private final long startedAt;

    /** This guard's own record of ended sessions, for when the store is down. */
    private final Set<BrowserSession> ended = ConcurrentHashMap.newKeySet();

    /** A guard that has never read the store cannot tell which of the sessions from before its start have ended. */
    private final Set<BrowserSession> seenOpen = ConcurrentHashMap.newKeySet();

    BrowserSessions(String token, Store store, InstantSource clock) {
        this.signer = Hashing.hmacSha256(token.getBytes(UTF_8));
        // Cookies ignore the port, so guards on one host would otherwise overwrite each other's.
        this.cookieName = "hms-guard-session-" + sign("cookie name").substring(0, 8);
        this.store = store;
        this.clock = clock;
        this.startedAt = clock.millis();
    }

    void begin(Context context) {
        BrowserSession session = new BrowserSession(
                clock.instant().plus(LIFETIME).toEpochMilli(), UUID.randomUUID().toString());
        setCookie(context, encode(session), LIFETIME);
    }

    boolean isOpen(Context context) {
        BrowserSession session = sessionOf(context).orElse(null);
        if (session == null || ended.contains(session)) {
            return false;
        }
        try {
            boolean open = store.read(handle -> handle.select("SELECT 1 FROM ended_sessions WHERE id = ?", session.id)
                    .mapTo(int.class)
                    .findOne()
                    .isEmpty());
            remember(open ? seenOpen : ended, session);
            return open;
        } catch (StoreException e) {
            return seenOpen.contains(session) || session.expiresAt - LIFETIME.toMillis() >= startedAt;
        }
    }

    void end(Context context) {
        setCookie(context, "", Duration.ZERO);
        BrowserSession session = sessionOf(context).orElse(null);
        if (session == null) {
            return;
        }
        remember(ended, session);
        try {
            store.write(handle -> {
                handle.execute("DELETE FROM ended_sessions WHERE expires_at < ?", clock.millis());
                handle.execute(
                        "INSERT INTO ended_sessions VALUES (?, ?) ON CONFLICT DO NOTHING",
                        session.id,
                        session.expiresAt);
            });
        } catch (StoreException e) {
            throw new ServiceUnavailableResponse("This browser is signed out, but that could not be stored: "
                    + e.getMessage() + ". If someone may have copied its cookie, change the admin token.");
        }
    }

    private void remember(Set<BrowserSession> sessions, BrowserSession session) {
        if (sessions.add(session)) {
            sessions.removeIf(old -> old.expiresAt < clock.millis());
        }
    }

    /** Returns nothing for a cookie that is forged or has expired. */
    private Optional<BrowserSession> sessionOf(Context context) {
        String cookie = Objects.requireNonNullElse(context.cookie(cookieName), "");
        List<String> parts = Splitter.on('.').splitToList(cookie);
        return Optional.ofNullable(parts.size() == 3 ? Longs.tryParse(parts.get(0)) : null)
                .map(expiry -> new BrowserSession(expiry, parts.get(1)))
                .filter(session -> session.expiresAt > clock.millis() && AdminAccess.same(cookie, encode(session)));
    }

    private String encode(BrowserSession session) {
        String text = session.expiresAt + "." + session.id;
        return text + "." + sign(text);
    }

    private String sign(String text) {
        return signer.hashString(text, UTF_8).toString();
    }

    /** Behind a proxy that ends TLS, only the origin shows that the browser uses it. */
    private void setCookie(Context context, String value, Duration lifetime) {
        boolean https = String.valueOf(context.header("Origin")).startsWith("https:");
        Cookie cookie = new Cookie(cookieName, value, "/", (int) lifetime.toSeconds(), https, true);
        cookie.setSameSite(SameSite.LAX);
        context.cookie(cookie);
    }
}
