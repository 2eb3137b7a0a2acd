package io.hmsguard.relay;

import io.hmsguard.config.ConfigFile;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.MessageStream;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Scratch;
import io.hmsguard.scheduler.UpstreamScheduler;
import io.hmsguard.security.Credentials;
import io.hmsguard.settings.Settings;
import io.hmsguard.settings.SettingsReader;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.ManualClock;
import io.hmsguard.wire.SpoolSpace;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;

/** A relay with no features, in front of a hand-written server: no real metastore sends arbitrary bytes, or stalls. */
final class BareRelay implements AutoCloseable {
    final CapturedLog log = new CapturedLog();
    final LoopbackServer server;

    private final Metrics metrics = new Metrics();
    private final ManualClock clock = new ManualClock();
    private final DeadlineTimer deadlines = new DeadlineTimer(clock);
    private final List<Client> clients = new CopyOnWriteArrayList<>();
    private final Scratch scratch = Scratch.create("relay");
    private final Relay relay;

    BareRelay(String limits) throws Exception {
        this(limits, BareRelay::echo);
    }

    BareRelay(String limits, LoopbackServer.Handler handler) throws Exception {
        this(limits, "", handler);
    }

    BareRelay(String limits, String urisBefore, LoopbackServer.Handler handler) throws Exception {
        this(limits, urisBefore, "", handler);
    }

    private BareRelay(String limits, String urisBefore, String metastoreKeys, LoopbackServer.Handler handler)
            throws Exception {
        server = new LoopbackServer(handler);
        String yaml =
                "{listen: '127.0.0.1:0', metastore: {uris: '%s127.0.0.1:%d', connect-timeout: 30d, %s}, limits: {%s}}"
                        .formatted(urisBefore, server.port(), metastoreKeys, limits);
        Settings settings =
                new SettingsReader(Map.of()).read(new ConfigFile(Path.of("settings"), yaml), SettingsReader.Flags.NONE);
        relay = new Relay(
                settings.relay(),
                Credentials.NONE,
                caller -> caller,
                new UpstreamConnector(settings.metastore(), Credentials.NONE, deadlines, clock),
                new UpstreamScheduler(() -> Long.MAX_VALUE, () -> Long.MAX_VALUE, clock),
                new SpoolSpace(scratch.path(), Long.MAX_VALUE),
                List.of(),
                deadlines,
                metrics,
                clock);
        relay.start();
    }

    /** Its server never answers. */
    static BareRelay framed(String limits) throws Exception {
        return new BareRelay(
                limits,
                "",
                "transport: framed",
                socket -> socket.getInputStream().readAllBytes());
    }

    /** Answers each call with its own body. */
    static void echo(Socket socket) throws IOException, TException {
        MessageStream stream = streamOf(socket);
        while (true) {
            byte[] request = stream.receive();
            TMessage header = Messages.header(request);
            if (header.type != TMessageType.ONEWAY && !header.name.equals("shutdown")) {
                stream.send(asReply(request));
            }
        }
    }

    static MessageStream streamOf(Socket socket) throws IOException {
        return new MessageStream(new BufferedInputStream(socket.getInputStream()), socket.getOutputStream());
    }

    static byte[] asReply(byte[] request) {
        byte[] reply = request.clone();
        reply[3] = TMessageType.REPLY;
        return reply;
    }

    static byte[] call(String method, int sequence, String text) throws TException {
        return Messages.encode(new TMessage(method, TMessageType.CALL, sequence), out -> {
            out.writeFieldBegin(new TField("", TType.STRING, (short) 0));
            out.writeString(text);
            out.writeFieldStop();
        });
    }

    Client connect() throws IOException, TException {
        Client client = Client.connect(relay.port());
        clients.add(client);
        return client;
    }

    void pass(Duration time) {
        clock.advance(time);
        deadlines.sweep();
    }

    int connections() {
        return (int) metrics.gaugeValue(RelayMetrics.CONNECTIONS);
    }

    @Override
    public void close() throws IOException {
        for (Client client : clients) {
            client.close();
        }
        relay.close();
        scratch.close();
        server.close();
        log.close();
    }
}
