package io.hmsguard.relay;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.hmsguard.config.Caller;
import io.hmsguard.config.RelaySettings;
import io.hmsguard.metrics.BackgroundErrors;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.scheduler.UpstreamScheduler;
import io.hmsguard.security.Credentials;
import io.hmsguard.wire.Pipe;
import io.hmsguard.wire.SpoolSpace;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;

/** The Thrift listener. It gives each connection a pooled thread, and knows no feature by name. */
public final class Relay implements AutoCloseable {
    private static final int BACKLOG = 4096;
    private static final Duration PAUSE_AFTER_FAILED_ACCEPT = Duration.ofMillis(50);

    private final RelaySettings.Limits limits;
    private final List<CallFilter.Factory> features;
    private final DeadlineTimer deadlines;
    private final RelayEvents events;
    private final SessionServices services;
    private final ClientAcceptor clientAcceptor;
    private final ClientConnections clients = new ClientConnections();
    private final ServerSocketChannel listener;
    private final ConnectionSlots slots;
    private final ExecutorService threads = Executors.newCachedThreadPool(
            new ThreadFactoryBuilder().setNameFormat("relay-%d").setDaemon(true).build());

    /** Binds the port, where connections wait until {@link #start}. The grouping function adds a caller's groups. */
    public Relay(
            RelaySettings settings,
            Credentials credentials,
            UnaryOperator<Caller> grouping,
            UpstreamConnector connector,
            UpstreamScheduler scheduler,
            SpoolSpace spools,
            List<CallFilter.Factory> features,
            DeadlineTimer deadlines,
            Metrics metrics,
            Ticker ticker)
            throws IOException {
        this.limits = settings.limits();
        this.features = features;
        this.deadlines = deadlines;
        this.events = new RelayEvents(metrics, ticker);
        this.services = new SessionServices(
                limits,
                connector,
                scheduler,
                new ProbeReplies(threads, connector.upstreams(), ticker),
                new RequestMemory(spools, scheduler),
                spools,
                credentials.tokens(),
                grouping,
                events,
                ticker);
        this.clientAcceptor = new ClientAcceptor(settings, credentials, events);
        this.listener = bind(settings.listen());
        this.slots = new ConnectionSlots(settings.limits().maxConnections(), connector.upstreams());
        metrics.gauge(RelayMetrics.CONNECTIONS, slots::taken);
        metrics.gauge(RelayMetrics.SPOOL_BYTES, spools::used);
        metrics.gauge(RelayMetrics.ABANDONED_CALLS, slots::abandonedCalls);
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
        Thread accepting = new Thread(this::acceptConnections, "listener");
        accepting.setDaemon(true);
        accepting.start();
    }

    /** Frees the slots of clients that have left in the middle of a call. Its owner calls it every second or so. */
    public void noticeDepartures() {
        slots.sweep();
        services.probes().sweep();
    }

    /** Returns whether a new client would be turned away. */
    public boolean isFull() {
        return slots.allTaken() && !clientAcceptor.canMakeRoom();
    }

    private void acceptConnections() {
        for (long id = 1; listener.isOpen(); id++) {
            try {
                admit(id, listener.accept());
            } catch (Throwable e) {
                if (listener.isOpen()) {
                    // The process is probably out of descriptors or threads. Open connections go on, and will free
                    // some.
                    BackgroundErrors.report("listener", e);
                    Uninterruptibles.sleepUninterruptibly(PAUSE_AFTER_FAILED_ACCEPT);
                }
            }
        }
    }

    private void admit(long id, SocketChannel channel) throws IOException {
        boolean handedOver = false;
        try {
            if (slots.allTaken() && !clientAcceptor.makeRoom()) {
                Caller caller = new Caller(Caller.NO_USER, channel.socket().getInetAddress());
                String text = limits.maxConnections() + " connections are open already (limits.max-connections)";
                events.closed(caller, RelayEvents.Closure.TOO_MANY_CONNECTIONS, text);
            } else {
                handOver(id, channel);
                handedOver = true;
            }
        } finally {
            if (!handedOver) {
                clientAcceptor.forget(channel);
                channel.close();
            }
        }
    }

    private void handOver(long id, SocketChannel channel) {
        clientAcceptor.expect(channel);
        ConnectionSlots.Slot slot = slots.take();
        try {
            threads.execute(() -> serve(id, channel, slot));
        } catch (RuntimeException | Error e) {
            slot.close();
            throw e;
        }
    }

    private void serve(long id, SocketChannel channel, ConnectionSlots.Slot slot) {
        try (slot;
                channel;
                TimedSocket link = new TimedSocket(channel, deadlines, limits.idleTimeout());
                ClientConnections.TrackedConnection tracked = clients.track(link);
                PasswordSession password = new PasswordSession(services.connector(), limits.handshakeTimeout())) {
            ClientSocket client = new ClientSocket(link);
            ClientAcceptor.AdmittedClient admitted =
                    clientAcceptor.admit(channel, link, client, password).orElse(null);
            if (admitted != null) {
                clientAcceptor.forget(channel);
                try (Pipe layers = admitted.pipe()) {
                    ClientSession session = new ClientSession(id, link, client, admitted, password, services);
                    slot.serves(session);
                    session.serve(tracked, features);
                }
            }
        } catch (IOException e) {
            // The client left before its session began.
        } catch (RuntimeException | Error e) {
            events.failed(e);
        } finally {
            clientAcceptor.forget(channel);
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
        deadlines.closeAll();
        threads.shutdownNow();
    }
}
