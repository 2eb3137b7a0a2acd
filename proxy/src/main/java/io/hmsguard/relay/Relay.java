package io.hmsguard.relay;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.hmsguard.config.Caller;
import io.hmsguard.config.Settings;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.security.Credentials;
import io.hmsguard.wire.Pipe;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** The Thrift listener. It gives each connection a pooled thread, and knows no feature by name. */
public final class Relay implements AutoCloseable {
    private static final int BACKLOG = 4096;
    /** Requests held whole take at most an eighth of the heap, since reading one copies parts of it. */
    private static final int HEAP_SHARE_FOR_REQUESTS = 8;

    private static final Duration PAUSE_AFTER_FAILED_ACCEPT = Duration.ofMillis(50);

    private final Session.Shared shared;
    private final Door door;
    private final Clients clients = new Clients();
    private final ServerSocketChannel listener;
    private final AtomicInteger connections = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool(
            new ThreadFactoryBuilder().setNameFormat("relay-%d").setDaemon(true).build());

    /** Binds the port. Connections wait in its backlog until {@link #start}. The grouping gives a caller its groups, where rules need them. */
    public Relay(
            Settings settings,
            Credentials credentials,
            UnaryOperator<Caller> grouping,
            Dialer dialer,
            List<Interceptor.Factory> features,
            Watchdog watchdog,
            Metrics metrics,
            Ticker ticker)
            throws IOException {
        long requestKib = Runtime.getRuntime().maxMemory() / HEAP_SHARE_FOR_REQUESTS / 1024;
        this.shared = new Session.Shared(
                settings.limits(),
                dialer,
                credentials.tokens(),
                grouping,
                watchdog,
                new Semaphore((int) Math.min(Integer.MAX_VALUE, requestKib)),
                features,
                new RelayEvents(metrics, ticker));
        this.door = new Door(settings, credentials, shared.events());
        this.listener = bind(settings.listen());
        metrics.gauge(Metric.CONNECTIONS, connections::get);
    }

    private static ServerSocketChannel bind(HostAndPort address) throws IOException {
        ServerSocketChannel channel = ServerSocketChannel.open();
        try {
            channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            channel.socket().bind(new InetSocketAddress(address.getHost(), address.getPort()), BACKLOG);
            return channel;
        } catch (IOException e) {
            channel.close();
            throw new IOException(
                    "cannot listen on " + address + ": " + e.getMessage() + ". Choose another with --listen", e);
        }
    }

    public int port() {
        return listener.socket().getLocalPort();
    }

    public void start() {
        threads.execute(this::acceptConnections);
    }

    private void acceptConnections() {
        for (long id = 1; listener.isOpen(); id++) {
            try {
                admit(id, listener.accept());
            } catch (IOException | RuntimeException | OutOfMemoryError e) {
                if (listener.isOpen()) {
                    // Out of descriptors or threads, most likely. Open connections go on, and free some.
                    shared.events().failed(e);
                    Uninterruptibles.sleepUninterruptibly(PAUSE_AFTER_FAILED_ACCEPT);
                }
            }
        }
    }

    private void admit(long id, SocketChannel channel) throws IOException {
        int limit = shared.limits().maxConnections();
        boolean handedOver = false;
        try {
            if (connections.incrementAndGet() > limit && !door.makeRoom()) {
                Caller caller = new Caller(Caller.NO_USER, channel.socket().getInetAddress());
                String text = limit + " connections are open already (limits.max-connections)";
                shared.events().closed(caller, RelayEvents.Closure.TOO_MANY_CONNECTIONS, text);
            } else {
                door.expect(channel);
                threads.execute(() -> serve(id, channel));
                handedOver = true;
            }
        } finally {
            if (!handedOver) {
                door.forget(channel);
                connections.decrementAndGet();
                channel.close();
            }
        }
    }

    private void serve(long id, SocketChannel channel) {
        try (channel;
                Link link = new Link(channel, shared.watchdog(), shared.limits().idleTimeout());
                Clients.Seat seat = clients.seat(link)) {
            ClientLink client = new ClientLink(link);
            Door.Entry entry = door.admit(channel, link, client).orElse(null);
            if (entry != null) {
                door.forget(channel);
                try (Pipe layers = entry.pipe()) {
                    new Session(id, link, client, entry, shared).serve(seat);
                }
            }
        } catch (IOException e) {
            // The client left before its session began.
        } catch (RuntimeException | OutOfMemoryError e) {
            shared.events().failed(e);
        } finally {
            door.forget(channel);
            connections.decrementAndGet();
        }
    }

    /** Takes no more connections, and closes each as soon as it is between calls. Returns how many calls outlast the time. */
    public long drain(Duration timeout) throws IOException, InterruptedException {
        listener.close();
        return clients.drain(timeout);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        shared.watchdog().closeAll();
        threads.shutdownNow();
    }
}
