package io.hmsguard.notify;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.sun.net.httpserver.HttpServer;
import io.hmsguard.sandbox.Loopback;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A webhook on loopback that keeps the texts that it accepts. */
public final class ChatEndpoint implements AutoCloseable {
    public static final String SECRET = "s3cretpath";

    public final List<String> texts = new CopyOnWriteArrayList<>();
    final AtomicInteger status = new AtomicInteger(200);
    final AtomicInteger requests = new AtomicInteger();

    private final HttpServer server = HttpServer.create(Loopback.address(0), 0);

    /** With status 0 it never answers. */
    public ChatEndpoint() throws IOException {
        server.createContext("/" + SECRET, exchange -> {
            int answer = status.get();
            String text = new JsonMapper()
                    .readTree(exchange.getRequestBody())
                    .get("text")
                    .asText();
            if (answer == 200) {
                texts.add(text);
            }
            requests.incrementAndGet();
            if (answer != 0) {
                exchange.sendResponseHeaders(answer, -1);
                exchange.close();
            }
        });
        server.start();
    }

    public String setting() {
        return "notify: {url: 'http://127.0.0.1:" + server.getAddress().getPort() + "/" + SECRET + "'}\n";
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
