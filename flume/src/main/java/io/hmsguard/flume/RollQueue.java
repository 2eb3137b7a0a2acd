package io.hmsguard.flume;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Holds rolled paths until the guard has stored them. Adding never waits; when it is full, the oldest path goes. */
final class RollQueue {
    static final int CAPACITY = 10_000;
    private static final int BATCH = 200;
    private static final long FIRST_RETRY_MILLIS = 100;
    private static final long LONGEST_RETRY_MILLIS = 5000;
    private static final long LINGER_MILLIS = 2000;

    /** The destination of the paths. */
    interface Receiver {
        void send(List<String> paths) throws IOException;
    }

    private final BlockingDeque<String> paths = new LinkedBlockingDeque<>(CAPACITY);
    private final AtomicLong dropped = new AtomicLong();
    private final Receiver receiver;
    private final Consumer<String> log;

    RollQueue(Receiver receiver, Consumer<String> log) {
        this.receiver = receiver;
        this.log = log;
    }

    static RollQueue start(Receiver receiver, Consumer<String> log) {
        RollQueue queue = new RollQueue(receiver, log);
        Thread sender = new Thread(queue::sendForever, "hms-guard-flume");
        sender.setDaemon(true);
        sender.start();
        // Flume rolls its open files as it stops, so the sender is given a moment for those.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                sender.join(LINGER_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }));
        return queue;
    }

    void add(String path) {
        while (!paths.offerLast(path)) {
            if (paths.pollFirst() != null) {
                dropped.incrementAndGet();
            }
        }
    }

    private void sendForever() {
        try {
            while (true) {
                sendNextBatch();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits for a path, and returns once the guard has it. */
    void sendNextBatch() throws InterruptedException {
        List<String> batch = new ArrayList<>();
        batch.add(paths.takeFirst());
        paths.drainTo(batch, BATCH - 1);
        long pause = 0;
        while (!trySending(batch, pause == 0)) {
            pause = Math.min(LONGEST_RETRY_MILLIS, Math.max(FIRST_RETRY_MILLIS, 2 * pause));
            TimeUnit.MILLISECONDS.sleep(pause);
        }
        long lost = dropped.getAndSet(0);
        if (pause > 0 || lost > 0) {
            log.accept("the guard takes rolls again"
                    + (lost == 0 ? "" : "; " + lost + " did not fit in the queue, and are left to its sweep"));
        }
    }

    private boolean trySending(List<String> batch, boolean firstTry) {
        try {
            receiver.send(batch);
            return true;
        } catch (IOException | RuntimeException e) {
            if (firstTry) {
                log.accept("WARNING: the guard does not take rolls, so up to " + CAPACITY + " are kept for later: "
                        + e.getMessage());
            }
            return false;
        }
    }
}
