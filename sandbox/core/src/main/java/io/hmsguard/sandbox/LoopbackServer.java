package io.hmsguard.sandbox;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.thrift.TException;

/** A thread-per-connection server on a free loopback port. A connection closes when its handler returns or fails. */
public final class LoopbackServer implements AutoCloseable {
    /** Serves one connection. */
    public interface Handler {
        void serve(Socket socket) throws IOException, TException, InterruptedException;
    }

    private final ServerSocket listener = ServerSocketChannel.open().socket();
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private final AtomicInteger accepted = new AtomicInteger();
    private final Thread acceptor;

    public LoopbackServer(Handler handler) throws IOException {
        this(0, handler);
    }

    public LoopbackServer(int port, Handler handler) throws IOException {
        listener.setReuseAddress(true);
        listener.bind(Loopback.address(port), 2048);
        acceptor = inBackground(() -> accept(handler));
    }

    public int port() {
        return listener.getLocalPort();
    }

    public boolean isClosed() {
        return listener.isClosed();
    }

    public int accepted() {
        return accepted.get();
    }

    public int openConnections() {
        return open.size();
    }

    private void accept(Handler handler) {
        try {
            while (true) {
                Socket socket = listener.accept();
                accepted.incrementAndGet();
                open.add(socket);
                inBackground(() -> serve(handler, socket));
            }
        } catch (IOException closed) {
            // The server has stopped.
        }
    }

    private void serve(Handler handler, Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            if (!listener.isClosed()) {
                handler.serve(socket);
            }
        } catch (IOException | TException | InterruptedException ended) {
            // This is how a connection ends.
        } finally {
            open.remove(socket);
        }
    }

    private static Thread inBackground(Runnable work) {
        Thread thread = new Thread(work, "loopback-server");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public void dropConnections() throws IOException {
        for (Socket socket : open) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        // The port takes connections until the thread that waits on it has woken.
        try {
            acceptor.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        dropConnections();
    }
}
