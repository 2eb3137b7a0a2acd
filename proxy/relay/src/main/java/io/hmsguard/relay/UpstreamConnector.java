package io.hmsguard.relay;

import com.google.common.net.HostAndPort;
import io.hmsguard.config.RelaySettings;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.security.Credentials;
import io.hmsguard.security.PasswordLogin;
import io.hmsguard.security.SaslInitiator;
import io.hmsguard.security.Tls;
import io.hmsguard.wire.BufferPool;
import io.hmsguard.wire.CompactPipe;
import io.hmsguard.wire.Pipe;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.WholeFramePipe;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Opens connections, spread over the healthy metastores. A failed connect tries the next. */
public final class UpstreamConnector {
    private static final Duration TOKEN_TIMEOUT = Duration.ofSeconds(30);

    private final RelaySettings.Metastore settings;
    private final UpstreamAddresses upstreams;
    private final DeadlineTimer deadlines;
    private final BufferPool buffers = new BufferPool();

    private final Credentials credentials;
    private final @Nullable MetastoreTokens tokens;

    public UpstreamConnector(
            RelaySettings.Metastore settings, Credentials credentials, DeadlineTimer deadlines, InstantSource clock) {
        this.settings = settings;
        this.upstreams = new UpstreamAddresses(settings.uris());
        this.credentials = credentials;
        this.deadlines = deadlines;
        SaslInitiator sasl = credentials.metastore();
        this.tokens = sasl == null ? null : new MetastoreTokens(this::askForToken, sasl.ownName(), clock);
    }

    /** Metastore calls that the guard makes for itself. */
    public interface ClientTask<T> {
        T run(MetastoreClient metastore) throws IOException;
    }

    /** Runs the task on a connection that belongs to no client. The time-out is for each call. */
    public <T> T withOwnConnection(Duration timeout, ClientTask<T> task) throws IOException {
        return run(() -> dial(null), timeout, task);
    }

    /** A connection that belongs to no client and stays open. After a failure, the next call opens it again. */
    public record OwnConnection(HostAndPort address, MetastoreClient metastore, Runnable closer)
            implements AutoCloseable {
        @Override
        public void close() {
            closer.run();
            metastore.connectionWasClosed();
        }
    }

    /** Returns one for each metastore, not yet opened. The time-out is for each call. */
    public List<OwnConnection> ownConnections(Duration timeout) {
        return upstreams.all().stream()
                .map(address -> {
                    UpstreamConnection upstream = new UpstreamConnection(
                            () -> dial(List.of(address), this::connectAsGuard), List::of, Sink.DISCARD);
                    return new OwnConnection(address, new MetastoreClient(upstream, timeout), upstream::close);
                })
                .toList();
    }

    <T> T withOwnConnectionTo(HostAndPort address, Duration timeout, ClientTask<T> task) throws IOException {
        return run(() -> dial(List.of(address), this::connectAsGuard), timeout, task);
    }

    private <T> T askForToken(HostAndPort address, ClientTask<T> task) throws IOException {
        return run(() -> connectAsGuard(address), TOKEN_TIMEOUT, task);
    }

    private static <T> T run(UpstreamConnection.Opener opener, Duration timeout, ClientTask<T> task)
            throws IOException {
        try (UpstreamConnection upstream = new UpstreamConnection(opener, List::of, Sink.DISCARD)) {
            return task.run(new MetastoreClient(upstream, timeout));
        }
    }

    /** Returns whether the metastore learns the user from SASL, and not from {@code set_ugi}. */
    boolean authenticates() {
        return tokens != null || credentials.ownPassword() != null;
    }

    boolean actsForNobody() {
        return tokens != null && tokens.allDenied();
    }

    UpstreamAddresses upstreams() {
        return upstreams;
    }

    /** Returns whether the metastore asks for SASL although the guard is not set up for that. */
    boolean isUnexpectedlySecured(HostAndPort address) {
        if (authenticates()) {
            return false;
        }
        try (TimedSocket link = open(address)) {
            return SaslInitiator.isSpokenBy(link);
        } catch (IOException e) {
            return false;
        }
    }

    /** Returns the pool that both sides of every session draw from. */
    BufferPool buffers() {
        return buffers;
    }

    /** Connects to a secured metastore as that user, or as the guard if the user is null. */
    MetastoreSocket dial(@Nullable String user) throws ConnectionException {
        return dial(
                upstreams.nextOrder(),
                address -> user == null || tokens == null ? connectAsGuard(address) : connectAs(user, address, tokens));
    }

    /**
     * A password that has been sent is not tried on the next metastore, which would bring its account closer to a lock-out.
     * Nor does its failure count against the metastore, since anyone can send one.
     */
    MetastoreSocket dialWith(PasswordLogin login, Duration verdictTimeout) throws ConnectionException {
        return dial(
                upstreams.nextOrder(),
                address -> connect(address, link -> {
                    try {
                        link.setTimeout(verdictTimeout);
                        return login.sendTo(link);
                    } catch (IOException e) {
                        throw new ConnectionException(
                                ConnectionException.FailureKind.DENIED, String.valueOf(e.getMessage()));
                    }
                }));
    }

    private interface Dialer {
        MetastoreSocket connect(HostAndPort address) throws IOException;
    }

    /** Logs in, if that is needed, and returns the layer that frames the calls. */
    private interface Framer {
        Pipe over(TimedSocket link) throws IOException;
    }

    private MetastoreSocket dial(List<HostAndPort> candidates, Dialer dialer) throws ConnectionException {
        List<String> failures = new ArrayList<>();
        IOException last = null;
        for (HostAndPort address : candidates) {
            try {
                return dialer.connect(address);
            } catch (UnknownHostException e) {
                failures.add(address + ": unknown host");
            } catch (IOException e) {
                if (e instanceof ConnectionException failure
                        && failure.kind() == ConnectionException.FailureKind.DENIED) {
                    throw failure;
                }
                failures.add(address + ": " + e.getMessage());
                last = e;
            }
            upstreams.markFailed(address);
        }
        ConnectionException unreachable = new ConnectionException(
                ConnectionException.FailureKind.UNREACHABLE,
                "cannot reach the metastore at " + String.join("; ", failures));
        unreachable.initCause(last);
        throw unreachable;
    }

    private MetastoreSocket connectAs(String user, HostAndPort address, MetastoreTokens tokens) throws IOException {
        SaslInitiator sasl = Objects.requireNonNull(credentials.metastore());
        String token = tokens.tokenFor(user, address, "");
        try {
            return connect(address, link -> sasl.withToken(link, token));
        } catch (SaslInitiator.Rejected forgotten) {
            String newToken = tokens.tokenFor(user, address, token);
            return connect(address, link -> sasl.withToken(link, newToken));
        }
    }

    private MetastoreSocket connectAsGuard(HostAndPort address) throws IOException {
        SaslInitiator sasl = credentials.metastore();
        PasswordLogin password = credentials.ownPassword();
        return connect(address, link -> {
            if (sasl != null) {
                return sasl.asGuard(link, address.getHost());
            } else if (password != null) {
                return password.sendTo(link);
            }
            return settings.framed() ? new WholeFramePipe(link) : link;
        });
    }

    private MetastoreSocket connect(HostAndPort address, Framer framer) throws IOException {
        TimedSocket link = open(address);
        try {
            Pipe framed = framer.over(link);
            Pipe pipe = settings.compact() ? new CompactPipe(framed) : framed;
            link.setTimeout(settings.readTimeout());
            return new MetastoreSocket(link, pipe, address, upstreams, buffers);
        } catch (IOException | RuntimeException | Error e) {
            link.close();
            throw e;
        }
    }

    private TimedSocket open(HostAndPort address) throws IOException {
        // The name is resolved each time, so that a metastore that moves is found again.
        InetSocketAddress resolved = new InetSocketAddress(address.getHost(), address.getPort());
        if (resolved.isUnresolved()) {
            throw new UnknownHostException(address.getHost());
        }
        TimedSocket link = new TimedSocket(SocketChannel.open(), deadlines, settings.connectTimeout());
        try {
            link.connect(resolved);
            Tls tls = credentials.metastoreTls();
            if (tls != null) {
                link.startTls(socket -> tls.connect(socket, address));
            }
            return link;
        } catch (IOException | RuntimeException | Error e) {
            link.close();
            throw e;
        }
    }
}
