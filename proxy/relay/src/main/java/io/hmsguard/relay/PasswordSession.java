package io.hmsguard.relay;

import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.security.ClientLogins;
import io.hmsguard.security.PasswordLogin;
import io.hmsguard.security.SaslAcceptor;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Opens the metastore connections of a client that has sent a password. The first is opened during the client's login,
 * and is the check of that password. The password stays in memory until the client leaves, because a probe that times out
 * costs the connection and another must replace it.
 */
final class PasswordSession implements ClientLogins.PasswordCheck, UpstreamConnection.Opener, AutoCloseable {
    private final UpstreamConnector connector;
    private final Duration verdictTimeout;
    private @Nullable PasswordLogin login;
    private @Nullable MetastoreSocket unused;

    PasswordSession(UpstreamConnector connector, Duration verdictTimeout) {
        this.connector = connector;
        this.verdictTimeout = verdictTimeout;
    }

    @Override
    public void verify(PasswordLogin sent) throws IOException {
        login = sent;
        try {
            unused = connector.dialWith(sent, verdictTimeout);
        } catch (ConnectionException e) {
            throw e.kind() == ConnectionException.FailureKind.DENIED
                    ? new SaslAcceptor.Denied(String.valueOf(e.getMessage()))
                    : e;
        }
    }

    boolean hasLogin() {
        return login != null;
    }

    @Override
    public MetastoreSocket open() throws IOException {
        MetastoreSocket first = unused;
        unused = null;
        return first != null ? first : connector.dialWith(Objects.requireNonNull(login), verdictTimeout);
    }

    @Override
    public void close() {
        if (unused != null) {
            unused.close();
        }
        if (login != null) {
            login.close();
        }
    }
}
