package io.hmsguard.relay;

import com.google.common.net.HostAndPort;
import io.hmsguard.config.Settings;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.wire.BufferPool;
import io.hmsguard.wire.Sink;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Opens connections to the first metastore that accepts one. */
public final class Dialer {
    private final Settings.Metastore settings;
    private final Watchdog watchdog;
    private final BufferPool buffers = new BufferPool();

    public Dialer(Settings.Metastore settings, Watchdog watchdog) {
        this.settings = settings;
        this.watchdog = watchdog;
    }

    /** Something that the guard asks for itself. */
    public interface Errand<T> {
        T run(MetastoreClient metastore) throws IOException;
    }

    /** Runs the errand on a connection that belongs to no client. The time-out is for each call. */
    public <T> T withOwnConnection(Duration timeout, Errand<T> errand) throws IOException {
        try (Upstream upstream = new Upstream(this, List::of, Sink.DISCARD)) {
            return errand.run(new MetastoreClient(upstream, timeout));
        }
    }

    /** The pool that both sides of every session draw from. */
    BufferPool buffers() {
        return buffers;
    }

    MetastoreLink dial() throws ConnectionException {
        List<String> failures = new ArrayList<>();
        for (HostAndPort address : settings.uris()) {
            try {
                return dial(address);
            } catch (UnknownHostException e) {
                failures.add(address + ": unknown host");
            } catch (IOException e) {
                failures.add(address + ": " + e.getMessage());
            }
        }
        throw new ConnectionException(
                ConnectionException.Kind.UNREACHABLE, "cannot reach the metastore at " + String.join("; ", failures));
    }

    private MetastoreLink dial(HostAndPort address) throws IOException {
        // Resolved each time, so that a metastore that moves is found again.
        InetSocketAddress resolved = new InetSocketAddress(address.getHost(), address.getPort());
        if (resolved.isUnresolved()) {
            throw new UnknownHostException(address.getHost());
        }
        Link link = new Link(SocketChannel.open(), watchdog, settings.connectTimeout());
        try {
            link.connect(resolved);
            link.setPatience(settings.readTimeout());
            return new MetastoreLink(link, address, buffers);
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            link.close();
            throw e;
        }
    }
}
