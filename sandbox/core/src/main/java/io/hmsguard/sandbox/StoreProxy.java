package io.hmsguard.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Stands before an S3 store on loopback, and lists the requests. They must have no body, as those of a reader have none. */
public final class StoreProxy implements AutoCloseable {
    private final int storePort;
    private final int port;
    private final List<String> requests = Collections.synchronizedList(new ArrayList<>());
    private LoopbackServer server;

    /** It is given a request's head, and returns the head to send on, or a whole reply that starts with "HTTP/". */
    private volatile UnaryOperator<String> fault = UnaryOperator.identity();

    public StoreProxy(int storePort) throws IOException {
        this.storePort = storePort;
        server = new LoopbackServer(this::relay);
        port = server.port();
    }

    public int port() {
        return port;
    }

    /** Returns the first line of each request so far. */
    public List<String> requests() {
        return List.copyOf(requests);
    }

    /** Has the store find every signature wrong, as it does with a wrong secret. */
    public void spoilSignatures() {
        fault = head -> head.replaceFirst("Signature=\\w{8}", "Signature=00000000");
    }

    /** Answers the requests whose head matches with that status and, unless it is empty, that error code of S3's. */
    public void answer(Predicate<String> which, int status, String code) {
        String body = code.isEmpty() ? "" : "<Error><Code>" + code + "</Code><Message>" + code + "</Message></Error>";
        fault = head -> which.test(head)
                ? "HTTP/1.1 " + status + " Error\r\nContent-Length: " + body.length() + "\r\n\r\n"
                        + (head.startsWith("HEAD") ? "" : body)
                : head;
    }

    /** Closes the port. */
    public synchronized void stop() throws IOException {
        server.close();
    }

    /** Ends any fault. */
    public synchronized void mend() throws IOException {
        fault = UnaryOperator.identity();
        if (server.isClosed()) {
            server = new LoopbackServer(port, this::relay);
        }
    }

    private void relay(Socket client) throws IOException {
        try (Socket store = new Socket()) {
            store.connect(Loopback.address(storePort));
            Thread replies = new Thread(() -> copyReplies(store, client), "store-replies");
            replies.setDaemon(true);
            replies.start();
            BufferedReader lines = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
            StringBuilder head = new StringBuilder();
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                head.append(line).append("\r\n");
                if (line.isEmpty()) {
                    requests.add(head.substring(0, head.indexOf("\r")));
                    String text = fault.apply(head.toString());
                    (text.startsWith("HTTP/") ? client : store)
                            .getOutputStream()
                            .write(text.getBytes(ISO_8859_1));
                    head.setLength(0);
                }
            }
        }
    }

    private static void copyReplies(Socket store, Socket client) {
        try (client) {
            store.getInputStream().transferTo(client.getOutputStream());
        } catch (IOException ended) {
            // This is how a connection ends.
        }
    }

    @Override
    public void close() throws IOException {
        stop();
    }
}
