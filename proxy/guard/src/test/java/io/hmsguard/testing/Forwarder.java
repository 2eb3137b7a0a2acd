package io.hmsguard.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.hmsguard.sandbox.LoopbackServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.function.Predicate;

/** Passes bytes to and from a server on loopback, and hangs up in place of a piece of reply that is to be lost. */
public record Forwarder(int port, Predicate<String> loses) implements LoopbackServer.Handler {
    public Forwarder(int port) {
        this(port, reply -> false);
    }

    @Override
    public void serve(Socket client) throws IOException {
        try (Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
            Thread replies = new Thread(() -> forwardReplies(server, client));
            replies.setDaemon(true);
            replies.start();
            client.getInputStream().transferTo(server.getOutputStream());
        }
    }

    private void forwardReplies(Socket server, Socket client) {
        byte[] piece = new byte[8192];
        try (client) {
            int count;
            while ((count = server.getInputStream().read(piece)) >= 0
                    && !loses.test(new String(piece, 0, count, ISO_8859_1))) {
                client.getOutputStream().write(piece, 0, count);
            }
        } catch (IOException closed) {
            // Either side has hung up.
        }
    }
}
