package io.hmsguard.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.hmsguard.config.KerberosSettings;
import io.hmsguard.wire.Pipe;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.AuthorizeCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;

/** Authenticates clients as a kerberised metastore does: by ticket or by delegation token. */
public final class SaslAcceptor {
    /** A client that has proved its name, and the layer on which it now speaks. */
    public record Accepted(Identity identity, Pipe pipe) {}

    /** The client has not proved its name. */
    public static final class Denied extends IOException {
        Denied(String why) {
            super("authentication failed: " + why);
        }

        public ByteBuffer toSasl() {
            return refusal("hms-guard: " + getMessage());
        }
    }

    /** A no that a SASL client shows to its user. */
    public static ByteBuffer refusal(String text) {
        return Handshake.encode(Handshake.BAD, text.getBytes(UTF_8));
    }

    private static final String ALTERED = "the delegation token was altered. Get a new one through the guard";

    private final String principal;
    private final Subject keys;
    private final Map<String, String> properties;
    private final Tokens tokens;

    SaslAcceptor(KerberosSettings settings, String host, boolean tls, HadoopSite site, Tokens tokens)
            throws IOException {
        this.principal = Login.principalIn(settings.keytab(), settings.principal(), host);
        this.keys = Login.acceptor(settings.keytab(), principal);
        this.properties = Handshake.properties(settings.protection(), tls, site);
        this.tokens = tokens;
    }

    public Accepted accept(Pipe pipe, long maxSealedBytes) throws IOException {
        try {
            return Subject.doAs(
                    keys, (PrivilegedExceptionAction<Accepted>) () -> negotiate(new Handshake(pipe), maxSealedBytes));
        } catch (PrivilegedActionException e) {
            throw e.getException() instanceof IOException failure && !(failure instanceof SaslException)
                    ? failure
                    : denial(e.getException());
        } catch (RuntimeException e) {
            throw denial(e);
        }
    }

    private Accepted negotiate(Handshake handshake, long maxSealedBytes) throws IOException {
        List<Identity> proved = new ArrayList<>();
        String mechanism = new String(handshake.receive().payload(), UTF_8);
        SaslServer server =
                switch (mechanism) {
                    case Handshake.KERBEROS ->
                        Sasl.createSaslServer(
                                mechanism,
                                principal.substring(0, principal.indexOf('/')),
                                null,
                                properties,
                                callbacks -> byTicket(callbacks, proved));
                    case Handshake.TOKEN ->
                        Sasl.createSaslServer(
                                mechanism,
                                null,
                                Handshake.TOKEN_REALM,
                                properties,
                                callbacks -> byToken(callbacks, proved));
                    default ->
                        throw new SaslException("the guard takes Kerberos tickets and delegation tokens, not "
                                + Ascii.truncate(mechanism, 20, "..."));
                };
        while (!server.isComplete()) {
            byte[] challenge = server.evaluateResponse(handshake.receive().payload());
            handshake.send(server.isComplete() ? Handshake.COMPLETE : Handshake.OK, challenge);
        }
        return new Accepted(
                proved.get(0),
                handshake.layer(server.getNegotiatedProperty(Sasl.QOP), server::wrap, server::unwrap, maxSealedBytes));
    }

    private static void byTicket(Callback[] callbacks, List<Identity> proved) throws IOException {
        for (Callback callback : callbacks) {
            if (callback instanceof AuthorizeCallback authorise && mayActAsItself(authorise)) {
                proved.add(new Identity(Identity.shortName(authorise.getAuthenticationID()), false));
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
                        identifierIn(authorise.getAuthenticationID()).getOwner().toString(), true));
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

    private Denied denial(Exception failure) {
        String why = String.valueOf(Throwables.getRootCause(failure).getMessage());
        if (failure instanceof Handshake.PeerGaveUp) {
            return new Denied("the client gave up (" + why
                    + "). It needs a ticket (see klist), a principal for this host such as " + principal
                    + ", and a hadoop.rpc.protection that the guard accepts (" + properties.get(Sasl.QOP) + ")");
        }
        return new Denied(why.contains("Mismatched response") ? ALTERED : Ascii.truncate(why, 400, "..."));
    }
}
