package io.hmsguard.security;

import com.google.common.base.Ascii;
import io.hmsguard.config.KerberosSettings;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Base64;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AuthorizationException;
import org.apache.hadoop.security.authorize.DefaultImpersonationProvider;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.Token;
import org.jspecify.annotations.Nullable;

/** The delegation tokens that the guard issues. Every failure is an {@link IOException} whose message a client may see. */
public final class DelegationTokens implements AutoCloseable {
    private static final int MAX_NAME_LENGTH = 256;

    private final KerberosSettings settings;
    private final TokenStore store;
    private final DefaultImpersonationProvider impersonation = new DefaultImpersonationProvider();
    private @Nullable TokenSecrets secrets;

    DelegationTokens(KerberosSettings settings, HadoopSite site, TokenStore store) {
        this.settings = settings;
        this.store = store;
        impersonation.setConf(site.configuration());
        impersonation.init("hadoop.proxyuser");
    }

    /** Issues a token for the caller, or for a user whom {@code hadoop.proxyuser} lets the caller impersonate. */
    public String issue(Identity caller, InetAddress address, String owner, String renewer) throws IOException {
        demandTicket(caller, "get");
        if (owner.length() > MAX_NAME_LENGTH || renewer.length() > MAX_NAME_LENGTH) {
            throw new IOException(
                    "a token's owner and renewer can each have at most " + MAX_NAME_LENGTH + " characters");
        }
        try {
            String ownerName = Identity.shortName(owner);
            if (!ownerName.equals(caller.user())) {
                impersonation.authorize(
                        UserGroupInformation.createProxyUser(
                                ownerName, UserGroupInformation.createRemoteUser(caller.user())),
                        address);
            }
            TokenIdentifier identifier = new TokenIdentifier();
            identifier.setOwner(new Text(ownerName));
            identifier.setRenewer(new Text(renewer));
            identifier.setRealUser(new Text(caller.user()));
            Token<TokenIdentifier> token = new Token<>(identifier, secrets());
            if (!secrets().isStored(identifier)) {
                throw new IOException("the token cannot be stored at the moment. Try again");
            }
            return token.encodeToUrlString();
        } catch (AuthorizationException e) {
            throw new IOException(
                    e.getMessage() + ". See hadoop.proxyuser." + caller.user() + " in the guard's core-site.xml", e);
        } catch (RuntimeException e) {
            throw new IOException("the owner or the renewer is not a valid name: " + e.getMessage(), e);
        }
    }

    /** Returns the token's new expiry, in milliseconds since 1970. */
    public long renew(Identity caller, String token) throws IOException {
        demandTicket(caller, "renew");
        return secrets().renew(decode(token), caller.user());
    }

    public void cancel(Identity caller, String token) throws IOException {
        secrets().cancel(decode(token), caller.user());
    }

    /** Requires a Kerberos ticket, because a stolen token could otherwise be kept alive for ever. */
    private static void demandTicket(Identity caller, String verb) throws IOException {
        if (caller.proof() != Identity.Proof.TICKET) {
            throw new IOException("a connection that was made with a "
                    + Ascii.toLowerCase(caller.proof().name()) + " cannot " + verb
                    + " a token. Connect with a Kerberos ticket");
        }
    }

    static <T extends org.apache.hadoop.security.token.TokenIdentifier> Token<T> decode(String text)
            throws IOException {
        Token<T> token = new Token<>();
        try {
            // Hadoop allocates the lengths that a token declares, so they are first checked against its size.
            byte[] bytes = Base64.getUrlDecoder()
                    .decode(text.replace('+', '-').replace('/', '_').strip());
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
            for (int part = 0; part < 4; part++) {
                in.skipNBytes(WritableUtils.readVIntInRange(in, 0, bytes.length));
            }
            token.decodeFromUrlString(text);
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException("that is not a delegation token", e);
        }
        return token;
    }

    byte[] passwordOf(TokenIdentifier identifier) throws IOException {
        try {
            return passwordFromAnyGuard(identifier);
        } catch (SecretManager.InvalidToken e) {
            throw new IOException("the delegation token "
                    + (String.valueOf(e.getMessage()).contains("expired")
                            ? "has expired"
                            : "is not known: it was cancelled, has expired, was altered, or was issued by a guard that does not share this one's database")
                    + ". Get a new one through the guard");
        }
    }

    /** Reads the store only if the token is invalid in memory, since another guard may just have issued or renewed it. */
    private byte[] passwordFromAnyGuard(TokenIdentifier identifier) throws IOException {
        try {
            return secrets().retrievePassword(identifier);
        } catch (SecretManager.InvalidToken unknown) {
            follow();
            return secrets().retrievePassword(identifier);
        }
    }

    /** Loads the tokens that other guards have issued, renewed or cancelled. */
    void follow() {
        try {
            if (store.isShared()) {
                secrets().readChanges();
            }
        } catch (IOException e) {
            // The tokens in memory stay valid, and IncidentRecorder reports the store's failure.
        }
    }

    /** Loads the secrets on first use, and again after a failure, so that clients with tickets need no store. */
    private synchronized TokenSecrets secrets() throws IOException {
        if (secrets == null) {
            TokenSecrets loaded = new TokenSecrets(settings, store);
            loaded.startThreads();
            secrets = loaded;
        }
        return secrets;
    }

    @Override
    public synchronized void close() {
        if (secrets != null) {
            secrets.stopThreads();
        }
    }
}
