package io.hmsguard.relay;

import com.google.common.net.HostAndPort;
import io.hmsguard.config.Settings;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.security.Credentials;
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
import org.jspecify.annotations.Nullable;

/** Opens connections, spread over the healthy metastores. A failed connect tries the next. */
public final class Dialer {
    private static final Duration TOKEN_TIMEOUT = Duration.ofSeconds(30);

    private final Settings.Metastore settings;
    private final Roster roster;
    private final Watchdog watchdog;
    private final BufferPool buffers = new BufferPool();

    private final Credentials credentials;
    private final @Nullable MetastoreTokens tokens;

    public Dialer(Settings.Metastore settings, Credentials credentials, Watchdog watchdog, InstantSource clock) {
        this.settings = settings;
        this.roster = new Roster(settings.uris());
        this.credentials = credentials;
        this.watchdog = watchdog;
        SaslInitiator sasl = credentials.metastore();
        this.tokens = sasl == null ? null : new MetastoreTokens(this::askForToken, sasl.ownName(), clock);
    }

    /** Something that the guard asks for itself. */
    public interface Errand<T> {
        T run(MetastoreClient metastore) throws IOException;
    }

    /** Runs the errand on a connection that belongs to no client. The time-out is for each call. */
    public <T> T withOwnConnection(Duration timeout, Errand<T> errand) throws IOException {
        return run(() -> dial(null), timeout, errand);
    }

    <T> T withOwnConnectionTo(HostAndPort address, Duration timeout, Errand<T> errand) throws IOException {
        return run(() -> dial(List.of(address), null), timeout, errand);
    }

    private <T> T askForToken(HostAndPort address, Errand<T> errand) throws IOException {
        return run(() -> connect(address, null), TOKEN_TIMEOUT, errand);
    }

    private static <T> T run(Upstream.Opener opener, Duration timeout, Errand<T> errand) throws IOException {
        try (Upstream upstream = new Upstream(opener, List::of, Sink.DISCARD)) {
            return errand.run(new MetastoreClient(upstream, timeout));
        }
    }

    /** Whether the metastore learns who calls from the connection, and not from {@code set_ugi}. */
    boolean authenticates() {
        return tokens != null;
    }

    /** Whether a request is held in memory until its end, to be sent as one frame. */
    boolean holdsRequests() {
        return settings.framed();
    }

    boolean actsForNobody() {
        return tokens != null && tokens.allDenied();
    }

    Roster roster() {
        return roster;
    }

    /** Whether it asks for SASL although the guard is not set up for that. */
    boolean isUnexpectedlySecured(HostAndPort address) {
        return tokens == null && speaksSasl(address);
    }

    private boolean speaksSasl(HostAndPort address) {
        try (Link link = open(address)) {
            return SaslInitiator.isSpokenBy(link);
        } catch (IOException e) {
            return false;
        }
    }

    /** The pool that both sides of every session draw from. */
    BufferPool buffers() {
        return buffers;
    }

    /** On a secured metastore, it connects as that user; with none, as the guard. */
    MetastoreLink dial(@Nullable String user) throws ConnectionException {
        return dial(roster.nextOrder(), user);
    }

    private MetastoreLink dial(List<HostAndPort> candidates, @Nullable String user) throws ConnectionException {
        List<String> failures = new ArrayList<>();
        IOException last = null;
        for (HostAndPort address : candidates) {
            try {
                return user == null || tokens == null ? connect(address, null) : connectAs(user, address, tokens);
            } catch (UnknownHostException e) {
                failures.add(address + ": unknown host");
            } catch (IOException e) {
                if (e instanceof ConnectionException failure && failure.kind() == ConnectionException.Kind.DENIED) {
                    throw failure;
                }
                failures.add(address + ": " + e.getMessage());
                last = e;
            }
            roster.doubt(address);
        }
        ConnectionException unreachable = new ConnectionException(
                ConnectionException.Kind.UNREACHABLE, "cannot reach the metastore at " + String.join("; ", failures));
        unreachable.initCause(last);
        throw unreachable;
    }

    private MetastoreLink connectAs(String user, HostAndPort address, MetastoreTokens tokens) throws IOException {
        String token = tokens.tokenFor(user, address, "");
        try {
            return connect(address, token);
        } catch (SaslInitiator.Rejected forgotten) {
            return connect(address, tokens.tokenFor(user, address, token));
        }
    }

    private MetastoreLink connect(HostAndPort address, @Nullable String token) throws IOException {
        Link link = open(address);
        try {
            Pipe pipe = layer(link, address, token);
            link.setPatience(settings.readTimeout());
            return new MetastoreLink(link, pipe, address, roster, buffers);
        } catch (IOException | RuntimeException | Error e) {
            link.close();
            throw e;
        }
    }

    private Link open(HostAndPort address) throws IOException {
        // Resolved each time, so that a metastore that moves is found again.
        InetSocketAddress resolved = new InetSocketAddress(address.getHost(), address.getPort());
        if (resolved.isUnresolved()) {
            throw new UnknownHostException(address.getHost());
        }
        Link link = new Link(SocketChannel.open(), watchdog, settings.connectTimeout());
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

    private Pipe layer(Link link, HostAndPort address, @Nullable String token) throws IOException {
        SaslInitiator sasl = credentials.metastore();
        Pipe framed = sasl != null
                ? token == null ? sasl.asGuard(link, address.getHost()) : sasl.withToken(link, token)
                : settings.framed() ? new WholeFramePipe(link) : link;
        return settings.compact() ? new CompactPipe(framed) : framed;
    }
}
