package io.hmsguard.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.hmsguard.config.Protection;
import io.hmsguard.wire.FramedPipe;
import io.hmsguard.wire.Pipe;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.RealmCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.token.Token;
import org.jspecify.annotations.Nullable;

/** Authenticates to a kerberised metastore: as the guard by its ticket, or as a caller by that caller's token. */
public final class SaslInitiator {
    /** The negotiation ran, and failed. */
    public static final class Rejected extends IOException {
        Rejected(String message) {
            super(message);
        }
    }

    private final KerberosLogin login;
    private final String principal;
    private final Map<String, String> properties;

    SaslInitiator(KerberosLogin login, String principal, List<Protection> protection, boolean tls, HadoopSite site) {
        this.login = login;
        this.principal = principal;
        this.properties = SaslHandshake.properties(protection, tls, site);
    }

    /** Returns the service and the host of a principal, with the server's host in place of {@code _HOST}. */
    public static List<String> serviceAndHost(String principal, String host) throws IOException {
        return Splitter.onPattern("[/@]")
                .splitToList(SecurityUtil.getServerPrincipal(principal, host))
                .subList(0, 2);
    }

    /** Detects SASL by offering an unknown mechanism, which a secured server answers. It hangs up on a plain call. */
    public static boolean isSpokenBy(Pipe pipe) throws IOException {
        SaslHandshake handshake = new SaslHandshake(pipe);
        handshake.send(SaslHandshake.START, "HMS-GUARD-PROBE".getBytes(UTF_8));
        try {
            handshake.receive();
            return true;
        } catch (SaslException e) {
            return e instanceof SaslHandshake.PeerGaveUp;
        }
    }

    public String ownName() {
        return login.shortName();
    }

    public Pipe asGuard(Pipe pipe, String host) throws IOException {
        List<String> server = serviceAndHost(principal, host);
        return login.doAs(() -> negotiate(pipe, SaslHandshake.KERBEROS, server.get(0), server.get(1), callbacks -> {}));
    }

    public Pipe withToken(Pipe pipe, String encoded) throws IOException {
        Token<TokenIdentifier> token = DelegationTokens.decode(encoded);
        return negotiate(pipe, SaslHandshake.TOKEN, null, SaslHandshake.TOKEN_REALM, callbacks -> {
            for (Callback callback : callbacks) {
                if (callback instanceof NameCallback name) {
                    name.setName(Base64.getEncoder().encodeToString(token.getIdentifier()));
                } else if (callback instanceof PasswordCallback password) {
                    password.setPassword(Base64.getEncoder()
                            .encodeToString(token.getPassword())
                            .toCharArray());
                } else if (callback instanceof RealmCallback realm) {
                    realm.setText(realm.getDefaultText());
                }
            }
        });
    }

    private Pipe negotiate(
            Pipe pipe, String mechanism, @Nullable String service, String host, CallbackHandler callbacks)
            throws IOException {
        SaslHandshake handshake = new SaslHandshake(pipe);
        try {
            SaslClient client =
                    Sasl.createSaslClient(new String[] {mechanism}, null, service, host, properties, callbacks);
            byte[] first = client.hasInitialResponse() ? client.evaluateChallenge(new byte[0]) : null;
            handshake.send(SaslHandshake.START, mechanism.getBytes(UTF_8));
            handshake.send(SaslHandshake.OK, first);
            SaslHandshake.SaslMessage step;
            do {
                step = handshake.receive();
                byte[] response = client.isComplete() ? null : client.evaluateChallenge(step.payload());
                if (step.status() != SaslHandshake.COMPLETE) {
                    handshake.send(client.isComplete() ? SaslHandshake.COMPLETE : SaslHandshake.OK, response);
                }
            } while (step.status() != SaslHandshake.COMPLETE);
            if (!client.isComplete()) {
                throw new SaslException("the metastore did not prove its own name");
            }
            return handshake.layer(
                    client.getNegotiatedProperty(Sasl.QOP), client::wrap, client::unwrap, FramedPipe.TRUSTED);
        } catch (SaslException e) {
            throw new Rejected("authentication by " + mechanism + " failed: "
                    + (e.getCause() == null ? e : e.getCause()).getMessage() + ". Check metastore.principal ("
                    + principal + "), metastore.protection and the guard's login");
        }
    }
}
