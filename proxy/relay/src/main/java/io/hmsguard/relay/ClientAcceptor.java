package io.hmsguard.relay;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.hmsguard.config.Caller;
import io.hmsguard.config.RelaySettings;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.relay.RelayEvents.Closure;
import io.hmsguard.security.ClientLogins;
import io.hmsguard.security.Credentials;
import io.hmsguard.security.Identity;
import io.hmsguard.security.SaslAcceptor;
import io.hmsguard.security.Tls;
import io.hmsguard.wire.CompactPipe;
import io.hmsguard.wire.Pipe;
import io.hmsguard.wire.WholeFramePipe;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Takes a new client through the PROXY header, TLS, SASL and framing, as far as the settings ask for them, or tells it why not. */
final class ClientAcceptor {
    /** A client that has finished its handshakes. Its identity is null unless it has been authenticated. */
    record AdmittedClient(
            Pipe pipe, InetAddress address, @Nullable Identity identity) {}

    private final RelaySettings settings;
    private final Credentials credentials;
    private final RelayEvents events;

    /** These connections are still in their handshakes. The oldest is first. */
    private final Map<SocketChannel, InetAddress> waiting = new LinkedHashMap<>();

    ClientAcceptor(RelaySettings settings, Credentials credentials, RelayEvents events) {
        this.settings = settings;
        this.credentials = credentials;
        this.events = events;
    }

    /** Registers a new connection, so that {@link #makeRoom} can close it even before its thread has started. */
    void expect(SocketChannel channel) {
        if (isSecured()) {
            synchronized (this) {
                waiting.put(channel, channel.socket().getInetAddress());
            }
        }
    }

    /** Unregisters a connection that has finished its handshakes or has ended. */
    void forget(SocketChannel channel) {
        if (isSecured()) {
            synchronized (this) {
                waiting.remove(channel);
            }
        }
    }

    /** Returns empty if the client has left, or has been turned away. */
    Optional<AdmittedClient> admit(
            SocketChannel channel, TimedSocket link, ClientSocket client, PasswordSession password) throws IOException {
        InetAddress peer = channel.socket().getInetAddress();
        boolean balanced = settings.loadBalancers().stream().anyMatch(range -> range.contains(peer));
        if (isSecured() || balanced) {
            link.limitTime(settings.limits().handshakeTimeout());
        }
        InetAddress address = balanced ? clientOf(peer, client).orElse(null) : peer;
        if (address == null) {
            return Optional.empty();
        }
        if (isSecured()) {
            synchronized (this) {
                waiting.replace(channel, address);
            }
        } else {
            link.clearTimeLimit(); // A plain client may stay silent for as long as it may between calls.
        }
        return awaitFirstByte(client)
                ? handshake(link, client, new Caller(Caller.NO_USER, address), password)
                : Optional.empty();
    }

    /** Reads the client's address from the PROXY header. The header is required, or clients could send their own. */
    private Optional<InetAddress> clientOf(InetAddress balancer, ClientSocket client) throws IOException {
        if (!awaitFirstByte(client)) {
            return Optional.empty();
        }
        Caller caller = new Caller(Caller.NO_USER, balancer);
        try {
            if (ProxyHeader.opens(client)) {
                return ProxyHeader.read(client).or(() -> Optional.of(balancer));
            }
            refuse(
                    ClientProtocol.detect(client).orElse(ClientProtocol.BINARY),
                    client,
                    caller,
                    "this address is listed under load-balancers, and sent no PROXY header. Turn the PROXY protocol on"
                            + " in the load balancer, or take the address off the list");
        } catch (ProtocolException e) {
            events.closed(caller, Closure.WRONG_PROTOCOL, String.valueOf(e.getMessage()));
        } catch (SocketTimeoutException e) {
            stalled(caller);
        }
        return Optional.empty();
    }

    synchronized boolean canMakeRoom() {
        return !waiting.isEmpty();
    }

    /** Closes the oldest unfinished handshake of the address that has the most. Returns false if there is none. */
    synchronized boolean makeRoom() throws IOException {
        Multiset<InetAddress> counts = HashMultiset.create(waiting.values());
        SocketChannel oldest = waiting.entrySet().stream()
                .min(Comparator.comparingInt(entry -> -counts.count(entry.getValue())))
                .map(Map.Entry::getKey)
                .orElse(null);
        if (oldest != null) {
            waiting.remove(oldest);
            oldest.close();
        }
        return oldest != null;
    }

    private boolean isSecured() {
        return credentials.clients() != null || credentials.clientTls() != null;
    }

    private boolean awaitFirstByte(ClientSocket client) throws IOException {
        try {
            return client.peek(1).length > 0;
        } catch (SocketTimeoutException e) {
            events.closedIdle();
            return false;
        }
    }

    private Optional<AdmittedClient> handshake(
            TimedSocket link, ClientSocket client, Caller caller, PasswordSession password) throws IOException {
        if (!isSecured()) {
            link.limitTime(settings.limits().handshakeTimeout());
        }
        try {
            Tls tls = credentials.clientTls();
            if (tls != null) {
                if (!speaks(ClientProtocol.TLS, client, caller)) {
                    return Optional.empty();
                }
                client.acceptTls(tls);
            }
            return speaks(expected(), client, caller)
                    ? Optional.of(layer(client, caller.address(), password))
                    : Optional.empty();
        } catch (SaslAcceptor.Denied e) {
            events.closed(caller, Closure.NOT_AUTHENTICATED, String.valueOf(e.getMessage()));
            client.sendAndHangUp(client, e.toSasl());
        } catch (ConnectionException e) {
            events.lostMetastore(caller, e);
            client.sendAndHangUp(
                    client, SaslAcceptor.refusal("hms-guard: no metastore answers, so the password cannot be checked"));
        } catch (SSLException e) {
            events.closed(caller, Closure.NOT_AUTHENTICATED, "the TLS handshake failed: " + e.getMessage());
        } catch (SocketTimeoutException e) {
            stalled(caller);
        } finally {
            link.clearTimeLimit();
        }
        return Optional.empty();
    }

    private void stalled(Caller caller) {
        String timeout = Values.format(settings.limits().handshakeTimeout());
        events.closed(
                caller,
                Closure.STALLED,
                "it did not finish its handshake within " + timeout + " (limits.handshake-timeout)");
    }

    private ClientProtocol expected() {
        return credentials.clients() != null
                ? ClientProtocol.SASL
                : settings.metastore().framed()
                        ? ClientProtocol.FRAMED
                        : settings.metastore().compact() ? ClientProtocol.COMPACT : ClientProtocol.BINARY;
    }

    /** Accepts bytes of no known protocol, which then fail with the expected protocol's own error. */
    private boolean speaks(ClientProtocol expected, ClientSocket client, Caller caller) throws IOException {
        if (ProxyHeader.opens(client)) {
            events.closed(
                    caller,
                    Closure.WRONG_PROTOCOL,
                    "it sent a PROXY header. If it is a load balancer, list it under load-balancers");
            return false;
        }
        ClientProtocol spoken = ClientProtocol.detect(client).orElse(expected);
        if (spoken != expected) {
            ClientLogins logins = credentials.clients();
            refuse(spoken, client, caller, spoken.explainTo(expected, logins != null && logins.kerberos() == null));
        }
        return spoken == expected && client.peek(0).length > 0;
    }

    private void refuse(ClientProtocol spoken, ClientSocket client, Caller caller, String explanation)
            throws IOException {
        events.closed(caller, Closure.WRONG_PROTOCOL, explanation);
        client.sendAndHangUp(client, spoken.refusal(client.peek(0), "hms-guard: " + explanation));
    }

    private AdmittedClient layer(ClientSocket client, InetAddress address, PasswordSession password)
            throws IOException {
        ClientLogins sasl = credentials.clients();
        SaslAcceptor.Accepted accepted =
                sasl == null ? null : sasl.accept(client, settings.limits().maxRequestBytes(), password);
        Pipe framed = accepted != null
                ? accepted.pipe()
                : settings.metastore().framed() ? new WholeFramePipe(client) : client;
        return new AdmittedClient(
                settings.metastore().compact() ? new CompactPipe(framed) : framed,
                address,
                accepted == null ? null : accepted.identity());
    }
}
