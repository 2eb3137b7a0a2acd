package io.hmsguard.impala;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import com.google.common.primitives.Ints;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.security.Credentials;
import io.hmsguard.security.KerberosLogin;
import io.hmsguard.security.SaslInitiator;
import io.hmsguard.security.Tls;
import io.hmsguard.settings.ImpalaSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.Sasl;
import org.apache.thrift.TException;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.GSSName;
import org.ietf.jgss.Oid;
import org.jspecify.annotations.Nullable;

/** Opens transports to coordinators: binary or HTTP, with or without TLS, and with no login, a password or Kerberos. */
final class ImpalaDialer {
    private static final String KERBEROS_MECHANISM = "1.2.840.113554.1.2.2";

    /** An open transport, and a way to say how long it waits for an answer. */
    record ImpalaConnection(TTransport transport, Consumer<Duration> patience) {}

    private final ImpalaSettings settings;
    private final Credentials credentials;
    private final @Nullable String password;

    ImpalaDialer(ImpalaSettings settings, Credentials credentials) throws ConfigException {
        this.settings = settings;
        this.credentials = credentials;
        this.password = settings.passwordFile() == null ? null : ConfigFile.readPassword(settings.passwordFile());
    }

    ImpalaConnection dial(HostAndPort coordinator) throws IOException, TException {
        if (settings.http()) {
            HttpTransport http = new HttpTransport(
                    coordinator, settings, credentials.tls(settings.tls()), () -> authorization(coordinator));
            return new ImpalaConnection(http, http::setPatience);
        }
        int patience = Ints.saturatedCast(settings.connectTimeout().toMillis());
        Socket socket = new Socket();
        try {
            socket.connect(new InetSocketAddress(coordinator.getHost(), coordinator.getPort()), patience);
            Tls tls = credentials.tls(settings.tls());
            TSocket plain = new TSocket(tls == null ? socket : tls.connect(socket, coordinator));
            plain.setSocketTimeout(patience);
            return new ImpalaConnection(
                    authenticate(plain, coordinator),
                    timeout -> plain.setSocketTimeout(Ints.saturatedCast(timeout.toMillis())));
        } catch (IOException | TException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    private TTransport authenticate(TTransport plain, HostAndPort coordinator) throws IOException, TException {
        String principal = settings.principal();
        if (principal != null) {
            List<String> server = SaslInitiator.serviceAndHost(principal, coordinator.getHost());
            Map<String, String> anyProtection = Map.of(Sasl.QOP, "auth-conf,auth-int,auth", Sasl.SERVER_AUTH, "true");
            return login().doAs(() -> {
                try {
                    return opened(new TSaslClientTransport(
                            "GSSAPI", null, server.get(0), server.get(1), anyProtection, null, plain));
                } catch (TTransportException e) {
                    throw new IOException(e.getMessage(), e);
                }
            });
        }
        return password == null
                ? plain
                : opened(new TSaslClientTransport(
                        "PLAIN", null, null, null, Map.of(), answers(settings.user(), password), plain));
    }

    private static TTransport opened(TTransport transport) throws TTransportException {
        transport.open();
        return transport;
    }

    private static CallbackHandler answers(String user, String password) {
        return callbacks -> {
            for (Callback callback : callbacks) {
                if (callback instanceof NameCallback name) {
                    name.setName(user);
                } else if (callback instanceof PasswordCallback secret) {
                    secret.setPassword(password.toCharArray());
                }
            }
        };
    }

    /** Returns the header for one request, since a Kerberos token is valid only once. */
    private String authorization(HostAndPort coordinator) throws IOException {
        String principal = settings.principal();
        if (principal == null) {
            return "Basic "
                    + Base64.getEncoder()
                            .encodeToString((settings.user() + ":" + Objects.toString(password, "")).getBytes(UTF_8));
        }
        String service = String.join("@", SaslInitiator.serviceAndHost(principal, coordinator.getHost()));
        return "Negotiate " + Base64.getEncoder().encodeToString(login().doAs(() -> kerberosToken(service)));
    }

    private static byte[] kerberosToken(String service) throws IOException {
        try {
            GSSManager manager = GSSManager.getInstance();
            GSSContext context = manager.createContext(
                    manager.createName(service, GSSName.NT_HOSTBASED_SERVICE),
                    new Oid(KERBEROS_MECHANISM),
                    null,
                    GSSContext.DEFAULT_LIFETIME);
            context.requestMutualAuth(false);
            byte[] token = context.initSecContext(new byte[0], 0, 0);
            context.dispose();
            return token;
        } catch (GSSException e) {
            throw new IOException("no Kerberos ticket for " + service + ": " + e.getMessage(), e);
        }
    }

    private KerberosLogin login() {
        return Objects.requireNonNull(credentials.login(), "a principal makes the guard log in");
    }
}
