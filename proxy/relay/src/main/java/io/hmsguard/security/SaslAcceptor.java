package io.hmsguard.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.hmsguard.config.KerberosSettings;
import io.hmsguard.wire.Pipe;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.AuthorizeCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSCredential;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.GSSName;
import org.ietf.jgss.Oid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Authenticates clients as a kerberised metastore does: by ticket or by delegation token. */
public final class SaslAcceptor {
    /** An authenticated client, and the SASL layer that carries its calls. */
    public record Accepted(Identity identity, Pipe pipe) {}

    /** The client has failed to authenticate. */
    public static final class Denied extends IOException {
        public Denied(String why) {
            super("authentication failed: " + why);
        }

        public ByteBuffer toSasl() {
            return refusal("hms-guard: " + getMessage());
        }
    }

    /** Encodes an error that a SASL client shows to its user. */
    public static ByteBuffer refusal(String text) {
        return SaslHandshake.encode(SaslHandshake.BAD, text.getBytes(UTF_8));
    }

    private static final Logger LOG = LoggerFactory.getLogger(SaslAcceptor.class);
    private static final String ALTERED = "the delegation token was altered. Get a new one through the guard";

    /** The JDK uses these texts when no key decrypts a ticket. */
    private static final Pattern WRONG_KEY = Pattern.compile(
            "Checksum failed|Integrity check on decrypted field failed|version of key is not available|Cannot find key of");

    private static final String PRINCIPAL_NAME_OID = "1.2.840.113554.1.2.2.1";

    private final Path keytab;
    private final String principal;
    private final Subject keys;
    private final Map<String, String> properties;
    private final DelegationTokens tokens;

    SaslAcceptor(
            KerberosSettings settings,
            String host,
            boolean tls,
            HadoopSite site,
            DelegationTokens tokens,
            KerberosLogin login)
            throws IOException {
        this.principal = KerberosLogin.principalIn(settings.keytab(), settings.principal(), host);
        this.keys = KerberosLogin.acceptor(settings.keytab(), principal);
        this.properties = SaslHandshake.properties(settings.protection(), tls, site);
        this.tokens = tokens;
        this.keytab = settings.keytab();
        demandCurrentKey(login);
    }

    /** Gets a ticket for the guard's principal as a client would, and fails if the keytab cannot open it. */
    private void demandCurrentKey(KerberosLogin login) throws IOException {
        GSSManager gss = GSSManager.getInstance();
        byte[] ticket = login.doAs(() -> {
            try {
                GSSName name = gss.createName(principal, new Oid(PRINCIPAL_NAME_OID));
                return gss.createContext(name, null, null, GSSContext.DEFAULT_LIFETIME)
                        .initSecContext(new byte[0], 0, 0);
            } catch (GSSException e) {
                // Clients may ask for another name in the keytab, or be of another realm.
                LOG.warn(
                        "The key for {} in {} is not checked, since the KDC gives no ticket for it: {}",
                        principal,
                        keytab,
                        e.getMessage());
                return new byte[0];
            }
        });
        if (ticket.length > 0) {
            try {
                Subject.doAs(keys, (PrivilegedExceptionAction<byte[]>)
                        () -> gss.createContext((GSSCredential) null).acceptSecContext(ticket, 0, ticket.length));
            } catch (PrivilegedActionException e) {
                throw new IOException(
                        "kerberos.keytab: "
                                + wrongKey(principal, e.getException().getMessage()),
                        e);
            }
        }
    }

    private String wrongKey(String name, @Nullable String why) {
        return keytab + " cannot open a ticket for " + name + " (" + why
                + "). Its key is not the KDC's current one: export it again with ktadd";
    }

    Accepted accept(SaslHandshake handshake, String mechanism, long maxSealedBytes) throws IOException {
        try {
            return Subject.doAs(
                    keys, (PrivilegedExceptionAction<Accepted>) () -> negotiate(handshake, mechanism, maxSealedBytes));
        } catch (PrivilegedActionException e) {
            throw e.getException() instanceof IOException failure && !(failure instanceof SaslException)
                    ? failure
                    : denial(e.getException());
        } catch (RuntimeException e) {
            throw denial(e);
        }
    }

    private Accepted negotiate(SaslHandshake handshake, String mechanism, long maxSealedBytes) throws IOException {
        List<Identity> proved = new ArrayList<>();

        SaslServer server =
                switch (mechanism) {
                    case SaslHandshake.KERBEROS ->
                        Sasl.createSaslServer(
                                mechanism,
                                principal.substring(0, principal.indexOf('/')),
                                null,
                                properties,
                                callbacks -> byTicket(callbacks, proved));
                    case SaslHandshake.TOKEN ->
                        Sasl.createSaslServer(
                                mechanism,
                                null,
                                SaslHandshake.TOKEN_REALM,
                                properties,
                                callbacks -> byToken(callbacks, proved));
                    default ->
                        throw new SaslException("the guard takes Kerberos tickets and delegation tokens, not "
                                + Ascii.truncate(mechanism, 20, "..."));
                };
        while (!server.isComplete()) {
            byte[] challenge = server.evaluateResponse(handshake.receive().payload());
            handshake.send(server.isComplete() ? SaslHandshake.COMPLETE : SaslHandshake.OK, challenge);
        }
        return new Accepted(
                proved.get(0),
                handshake.layer(server.getNegotiatedProperty(Sasl.QOP), server::wrap, server::unwrap, maxSealedBytes));
    }

    private static void byTicket(Callback[] callbacks, List<Identity> proved) throws IOException {
        for (Callback callback : callbacks) {
            if (callback instanceof AuthorizeCallback authorise && mayActAsItself(authorise)) {
                proved.add(new Identity(Identity.shortName(authorise.getAuthenticationID()), Identity.Proof.TICKET));
            }
        }
    }

    private void byToken(Callback[] callbacks, List<Identity> proved) throws IOException {
        String name = "";
        for (Callback callback : callbacks) {
            if (callback instanceof NameCallback asked) {
                name = asked.getDefaultName();
            } else if (callback instanceof PasswordCallback password) {
                password.setPassword(Base64.getEncoder()
                        .encodeToString(tokens.passwordOf(identifierIn(name)))
                        .toCharArray());
            } else if (callback instanceof AuthorizeCallback authorise && mayActAsItself(authorise)) {
                proved.add(new Identity(
                        identifierIn(authorise.getAuthenticationID()).getOwner().toString(), Identity.Proof.TOKEN));
            }
        }
    }

    private static TokenIdentifier identifierIn(String name) throws IOException {
        try {
            return TokenIdentifier.decode(Base64.getDecoder().decode(name));
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException(ALTERED);
        }
    }

    private static boolean mayActAsItself(AuthorizeCallback authorise) {
        authorise.setAuthorized(authorise.getAuthenticationID().equals(authorise.getAuthorizationID()));
        return authorise.isAuthorized();
    }

    Denied denial(Exception failure) {
        String why = String.valueOf(Throwables.getRootCause(failure).getMessage());
        if (failure instanceof SaslHandshake.PeerGaveUp) {
            return new Denied("the client gave up (" + why
                    + "). It needs a ticket (see klist), a principal for this host such as " + principal
                    + ", and a hadoop.rpc.protection that the guard accepts (" + properties.get(Sasl.QOP) + ")");
        }
        Matcher wrongKey = WRONG_KEY.matcher(why);
        if (wrongKey.find()) {
            return new Denied("the guard's keytab "
                    + wrongKey(principal + ", or for the other name that the client asked for", wrongKey.group())
                    + ". If it is new, the client's ticket is the old one: run kinit");
        }
        return new Denied(why.contains("Mismatched response") ? ALTERED : Ascii.truncate(why, 400, "..."));
    }
}
