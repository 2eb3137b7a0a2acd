package io.hmsguard.sandbox;

import java.io.Closeable;
import java.io.IOException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Closes what is still open when this JVM ends, as on Ctrl-C: newest first, so processes go before their folders. */
final class Leftovers {
    private static final Deque<Closeable> OPEN = new ConcurrentLinkedDeque<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Leftovers::closeAll));
    }

    private Leftovers() {}

    static void add(Closeable resource) {
        OPEN.addFirst(resource);
    }

    static void remove(Closeable resource) {
        OPEN.remove(resource);
    }

    private static void closeAll() {
        for (Closeable resource = OPEN.pollFirst(); resource != null; resource = OPEN.pollFirst()) {
            try {
                resource.close();
            } catch (IOException e) {
                System.err.println("could not clean up: " + e);
            }
        }
    }
}
