package io.hmsguard.security;

import io.hmsguard.config.KerberosSettings;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenSecretManager;
import org.apache.hadoop.security.token.delegation.DelegationKey;
import org.jdbi.v3.core.Handle;

/** Hadoop's secret manager, with its keys and tokens kept in the state store. A token's password is never stored. */
final class TokenSecrets extends AbstractDelegationTokenSecretManager<TokenIdentifier> {
    private static final Duration KEY_INTERVAL = Duration.ofDays(1);
    private static final Duration CLEAN_UP_INTERVAL = Duration.ofHours(1);

    private final StateStore store;

    TokenSecrets(KerberosSettings settings, StateStore store) throws IOException {
        super(
                KEY_INTERVAL.toMillis(),
                settings.tokenMaxLifetime().toMillis(),
                settings.tokenRenewInterval().toMillis(),
                CLEAN_UP_INTERVAL.toMillis());
        this.store = store;
        for (byte[] bytes : store.read(handle -> handle.select("SELECT secret FROM token_keys")
                .mapTo(byte[].class)
                .list())) {
            DelegationKey key = new DelegationKey();
            key.readFields(new DataInputStream(new ByteArrayInputStream(bytes)));
            addKey(key);
        }
        for (Map.Entry<byte[], Long> token :
                store.read(handle -> handle.select("SELECT identifier, renew_by FROM tokens")
                        .map((row, context) -> Map.entry(row.getBytes(1), row.getLong(2)))
                        .list())) {
            addPersistedDelegationToken(TokenIdentifier.decode(token.getKey()), token.getValue());
        }
    }

    @Override
    public TokenIdentifier createIdentifier() {
        return new TokenIdentifier();
    }

    /** Hadoop only logs a failure to store a new token. */
    boolean isStored(TokenIdentifier token) throws StoreException {
        return store.read(
                handle -> handle.select("SELECT 1 FROM tokens WHERE identifier = ?", (Object) token.getBytes())
                        .mapTo(int.class)
                        .findOne()
                        .isPresent());
    }

    @Override
    protected void storeNewMasterKey(DelegationKey key) throws StoreException {
        store.write(handle -> saveKey(handle, key));
    }

    private static void saveKey(Handle handle, DelegationKey key) {
        handle.execute(
                "INSERT INTO token_keys VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET secret = excluded.secret",
                key.getKeyId(),
                WritableUtils.toByteArray(key));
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
            store.write(handle -> handle.execute("DELETE FROM token_keys WHERE id = ?", key.getKeyId()));
        } catch (StoreException e) {
            // It has expired, and is removed again after the next start.
        }
    }

    @Override
    protected void storeNewToken(TokenIdentifier token, long renewBy) throws StoreException {
        store.write(handle -> handle.execute(
                "INSERT INTO tokens VALUES (?, ?) ON CONFLICT (identifier) DO UPDATE SET renew_by = excluded.renew_by",
                token.getBytes(),
                renewBy));
    }

    @Override
    protected void updateStoredToken(TokenIdentifier token, long renewBy) throws StoreException {
        storeNewToken(token, renewBy);
    }

    @Override
    protected void removeStoredToken(TokenIdentifier token) throws StoreException {
        store.write(handle -> handle.execute("DELETE FROM tokens WHERE identifier = ?", (Object) token.getBytes()));
    }

    /** A failure here would make Hadoop end the process. */
    @Override
    protected void removeExpiredStoredToken(TokenIdentifier token) {
        try {
            removeStoredToken(token);
        } catch (StoreException e) {
            // It has expired, and is removed again after the next start.
        }
    }
}
