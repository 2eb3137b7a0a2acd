package io.hmsguard.security;

import io.hmsguard.config.KerberosSettings;
import io.hmsguard.metrics.BackgroundErrors;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenSecretManager;
import org.apache.hadoop.security.token.delegation.DelegationKey;
import org.apache.hadoop.util.Time;

/**
 * Hadoop's secret manager, with its keys and tokens kept in the state store. Each guard signs with keys of its own, and
 * holds everyone's keys and tokens in memory, so that it can check a token while the store is away.
 */
final class TokenSecrets extends AbstractDelegationTokenSecretManager<TokenIdentifier> {
    private static final Duration KEY_INTERVAL = Duration.ofDays(1);
    private static final Duration CLEAN_UP_INTERVAL = Duration.ofHours(1);
    private static final long NOTHING_READ = -1;

    private final TokenStore store;
    private final Object changing = new Object();
    private long readUpTo = NOTHING_READ;

    TokenSecrets(KerberosSettings settings, TokenStore store) throws IOException {
        super(
                KEY_INTERVAL.toMillis(),
                settings.tokenMaxLifetime().toMillis(),
                settings.tokenRenewInterval().toMillis(),
                CLEAN_UP_INTERVAL.toMillis());
        this.store = store;
        readChanges();
    }

    /** Loads the tokens that have been issued, renewed or cancelled since the last call. */
    void readChanges() throws IOException {
        synchronized (changing) {
            long from = readUpTo;
            List<TokenStore.StoredToken> rows = store.changedAfter(from);
            if (!rows.isEmpty() || from == NOTHING_READ) {
                readKeys();
                readUpTo = 0;
            }
            for (TokenStore.StoredToken row : rows) {
                TokenIdentifier token = TokenIdentifier.decode(row.identifier());
                DelegationKey key = getDelegationKey(token.getMasterKeyId());
                if (row.cancelled() || key == null) {
                    currentTokens.remove(token);
                } else {
                    currentTokens.put(
                            token,
                            new DelegationTokenInformation(
                                    row.renewBy(), createPassword(token.getBytes(), key.getKey())));
                }
                readUpTo = row.change();
            }
        }
    }

    private void readKeys() throws IOException {
        for (byte[] bytes : store.keys()) {
            DelegationKey key = new DelegationKey();
            key.readFields(new DataInputStream(new ByteArrayInputStream(bytes)));
            allKeys.merge(
                    key.getKeyId(), key, (held, read) -> read.getExpiryDate() > held.getExpiryDate() ? read : held);
        }
    }

    /** Reloads the store first and holds the lock throughout, so that a renewal cannot bring a cancelled token back. */
    long renew(Token<TokenIdentifier> token, String renewer) throws IOException {
        synchronized (changing) {
            readChanges();
            return renewToken(token, renewer);
        }
    }

    void cancel(Token<TokenIdentifier> token, String canceller) throws IOException {
        synchronized (changing) {
            readChanges();
            try {
                cancelToken(token, canceller);
            } catch (InvalidToken unknown) {
                // A missing token is no error, as in a metastore. HiveServer2 would otherwise fail to close its
                // session.
                if (mayBeGoodElsewhere(TokenIdentifier.decode(token.getIdentifier()))) {
                    throw new InvalidToken("the delegation token was issued by a metastore, or by a guard that does"
                            + " not share this one's database. Cancel it there");
                }
            }
        }
    }

    private boolean mayBeGoodElsewhere(TokenIdentifier token) {
        return getDelegationKey(token.getMasterKeyId()) == null && token.getMaxDate() > Time.now();
    }

    @Override
    public TokenIdentifier createIdentifier() {
        return new TokenIdentifier();
    }

    /** Hadoop's thread exits the process if this method or the next throws anything but an {@code IOException}. */
    @Override
    protected void rollMasterKey() throws IOException {
        try {
            super.rollMasterKey();
        } catch (RuntimeException | Error e) {
            BackgroundErrors.report("token-keys", e);
        }
    }

    @Override
    protected void logExpireTokens(Collection<TokenIdentifier> expired) throws IOException {
        try {
            super.logExpireTokens(expired);
        } catch (RuntimeException | Error e) {
            BackgroundErrors.report("token-expiry", e);
        }
    }

    /** Picks a random key id, because another guard may be taking the next number too. */
    @Override
    protected synchronized int incrementCurrentKeyId() {
        do {
            currentId = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);
        } while (allKeys.containsKey(currentId));
        return currentId;
    }

    /** Checks the store, because Hadoop only logs a failure to store a new token. */
    boolean isStored(TokenIdentifier token) throws IOException {
        return store.holds(token.getBytes());
    }

    @Override
    protected void storeNewMasterKey(DelegationKey key) throws IOException {
        store.addKey(key.getKeyId(), WritableUtils.toByteArray(key), Time.now());
    }

    /** A key that is rolled gets a later expiry, which its last tokens need after a restart. */
    @Override
    protected void updateDelegationKey(DelegationKey key) throws IOException {
        super.updateDelegationKey(key);
        storeNewMasterKey(key);
    }

    @Override
    protected void removeStoredMasterKey(DelegationKey key) {
        try {
            store.removeKey(key.getKeyId());
        } catch (IOException e) {
            // The key has expired, and is removed again after the next start.
        }
    }

    /** Stores the key too, because Hadoop uses a key even if storing it failed when it was made. */
    @Override
    protected void storeNewToken(TokenIdentifier token, long renewBy) throws IOException {
        DelegationKey key = Objects.requireNonNull(getDelegationKey(token.getMasterKeyId()));
        store.add(token.getBytes(), renewBy, key.getKeyId(), WritableUtils.toByteArray(key));
    }

    @Override
    protected void updateStoredToken(TokenIdentifier token, long renewBy) throws IOException {
        if (!store.renew(token.getBytes(), renewBy)) {
            currentTokens.remove(token);
            throw new InvalidToken("the delegation token was cancelled, or has expired");
        }
    }

    @Override
    protected void removeStoredToken(TokenIdentifier token) throws IOException {
        try {
            store.cancel(token.getBytes());
        } catch (IOException e) {
            synchronized (changing) {
                readUpTo = NOTHING_READ; // This reloads the token, so that the client can cancel it again.
            }
            throw e;
        }
    }

    /** Does nothing, because another guard may have renewed the token. Storing a key deletes the expired rows. */
    @Override
    protected void removeExpiredStoredToken(TokenIdentifier token) {}
}
