package io.hmsguard.benchmarks;

import com.google.common.io.Closer;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.MessageStream;
import io.hmsguard.sandbox.Messages;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TMessageType;

/** Sends an engine's calls to one server or another, so that one warm engine can be timed against both. It notes the calls. */
final class SwitchingRelay implements AutoCloseable {
    final List<byte[]> calls = Collections.synchronizedList(new ArrayList<>());

    private final LoopbackServer server = new LoopbackServer(this::serve);
    private volatile int target;

    SwitchingRelay(int target) throws IOException {
        this.target = target;
    }

    int port() {
        return server.port();
    }

    void switchTo(int port) {
        target = port;
    }

    private void serve(Socket socket) throws IOException, TException {
        MessageStream engine =
                new MessageStream(new BufferedInputStream(socket.getInputStream()), socket.getOutputStream());
        Map<Integer, Client> upstreams = new HashMap<>();
        byte[] setUser = null;
        try (Closer open = Closer.create()) {
            for (byte[] request = engine.receive();
                    Messages.header(request).type == TMessageType.CALL;
                    request = engine.receive()) {
                int port = target;
                Client upstream = upstreams.get(port);
                if (upstream == null) {
                    upstream = Client.connect(port);
                    open.register(upstream::close);
                    upstreams.put(port, upstream);
                    if (setUser != null) {
                        upstream.raw().call(setUser);
                    }
                }
                if (Messages.header(request).name.equals("set_ugi")) {
                    setUser = request;
                } else {
                    calls.add(request);
                }
                engine.send(upstream.raw().call(request));
            }
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
