package io.hmsguard.relay;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Striped;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.locks.Lock;
import org.apache.thrift.protocol.TType;

/** Caches delegation tokens for each user and metastore, since by default only its issuer accepts a token. */
final class MetastoreTokens {
    private static final int MAX_TOKENS = 10_000;
    private static final double USED_SHARE_OF_LIFE = 0.75;
    private static final Duration USED_IF_LIFE_IS_UNKNOWN = Duration.ofHours(1);
    private static final Duration FAILURE_SHARED_FOR = Duration.ofMillis(200);

    /** Runs a task as the guard's own user, on one metastore. */
    interface Issuer {
        <T> T run(HostAndPort metastore, UpstreamConnector.ClientTask<T> task) throws IOException;
    }

    private record TokenOwner(String user, HostAndPort metastore) {}

    private record CachedToken(String token, Instant replaceAt) {}

    private record FailedRequest(Instant at, String why) {}

    private final Cache<TokenOwner, FailedRequest> failures = boundedCache();

    private final Cache<TokenOwner, CachedToken> tokens = boundedCache();

    /** Trino opens many connections at once, which should share one token. */
    private final Striped<Lock> locks = Striped.lazyWeakLock(1024);

    private final Issuer issuer;
    private final String renewer;
    private final InstantSource clock;
    private volatile boolean anyDenied;
    private volatile boolean anyIssued;

    MetastoreTokens(Issuer issuer, String renewer, InstantSource clock) {
        this.issuer = issuer;
        this.renewer = renewer;
        this.clock = clock;
    }

    private static <V> Cache<TokenOwner, V> boundedCache() {
        return Caffeine.newBuilder()
                .maximumSize(MAX_TOKENS)
                .executor(Runnable::run)
                .build();
    }

    /** Returns a token that is not about to expire, and is not the one that the metastore has just rejected. */
    String tokenFor(String user, HostAndPort metastore, String rejected) throws IOException {
        TokenOwner owner = new TokenOwner(user, metastore);
        Lock lock = locks.get(owner);
        lock.lock();
        try {
            CachedToken held = tokens.getIfPresent(owner);
            if (held == null || held.token.equals(rejected) || !clock.instant().isBefore(held.replaceAt)) {
                held = obtain(owner);
                tokens.put(owner, held);
                if (!user.equals(renewer)) { // The guard's own user needs no proxy-user rule.
                    anyIssued = true;
                }
            }
            return held.token;
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether a user has been denied and none allowed, as when the guard has no proxy-user rule. */
    boolean allDenied() {
        return anyDenied && !anyIssued;
    }

    /** Shares a recent failure with waiting callers, or each would wait for a dead metastore in turn. */
    private CachedToken obtain(TokenOwner owner) throws IOException {
        FailedRequest last = failures.getIfPresent(owner);
        if (last != null && clock.instant().isBefore(last.at.plus(FAILURE_SHARED_FOR))) {
            throw new IOException(last.why);
        }
        try {
            return issuer.run(owner.metastore, client -> ask(client, owner.user));
        } catch (MetastoreError e) {
            if (!String.valueOf(e.getMessage())
                    .matches("(?s).*(not allowed to impersonate|Unauthorized connection).*")) {
                throw new IOException("it issues no token: " + e.getMessage(), e);
            }
            anyDenied = true;
            throw new ConnectionException(
                    ConnectionException.FailureKind.DENIED,
                    "the metastore does not let the guard act for " + owner.user + ": " + e.getMessage()
                            + ". See hadoop.proxyuser." + renewer + " in the metastore's core-site.xml");
        } catch (IOException e) {
            failures.put(owner, new FailedRequest(clock.instant(), String.valueOf(e.getMessage())));
            throw e;
        }
    }

    /** A token does not say when it expires, but renewing it does. */
    private CachedToken ask(MetastoreClient metastore, String user) throws IOException {
        Instant start = clock.instant();
        String token = metastore
                .result(
                        "get_delegation_token",
                        Struct.EMPTY.with(1, Value.string(user)).with(2, Value.string(renewer)))
                .string(0)
                .orElse("");
        try {
            long expiry = metastore
                    .result("renew_delegation_token", Struct.EMPTY.with(1, Value.string(token)))
                    .number(0, TType.I64)
                    .orElse(0);
            return new CachedToken(
                    token, start.plusMillis((long) (USED_SHARE_OF_LIFE * (expiry - start.toEpochMilli()))));
        } catch (MetastoreError e) {
            // Hive 2.3 compares the renewer's short name with the caller's full one, so nobody can renew there.
            return new CachedToken(token, start.plus(USED_IF_LIFE_IS_UNKNOWN));
        }
    }
}
