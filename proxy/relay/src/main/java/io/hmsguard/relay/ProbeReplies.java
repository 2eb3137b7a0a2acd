package io.hmsguard.relay;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.base.Ticker;
import io.hmsguard.scheduler.Ticket;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Waits for the replies to probes. A metastore goes on with a probe that has timed out, so that probe keeps its seat and
 * its connection until the reply comes. A slow metastore therefore gets no more probes than it has seats.
 */
final class ProbeReplies {
    /** The wait is in steps because the time comes from a ticker. */
    private static final long RECHECK_MILLIS = 50;

    private final Set<MetastoreSocket> late = ConcurrentHashMap.newKeySet();
    private final Executor threads;
    private final UpstreamAddresses metastores;
    private final Ticker ticker;

    ProbeReplies(Executor threads, UpstreamAddresses metastores, Ticker ticker) {
        this.threads = threads;
        this.metastores = metastores;
        this.ticker = ticker;
    }

    Stopwatch startTiming() {
        return Stopwatch.createStarted(ticker);
    }

    /** Returns false if the reply has not begun in time. The socket and the seat then belong to this class. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nobody wants a late reply, or its failure.
    boolean awaitStart(MetastoreSocket socket, Stopwatch taken, Duration timeout, Ticket seat) throws IOException {
        CompletableFuture<Boolean> begun = new CompletableFuture<>();
        // A blocking read cannot be left without closing its socket, so another thread makes it.
        threads.execute(() -> {
            try {
                begun.complete(socket.replies().awaitMessage());
            } catch (IOException | RuntimeException | Error e) {
                begun.completeExceptionally(e);
            }
        });
        while (taken.elapsed().compareTo(timeout) <= 0
                && !Thread.currentThread().isInterrupted()) {
            if (hasEnded(begun)) {
                return true;
            }
        }
        seat.timedOut();
        late.add(socket);
        begun.whenComplete((ignored, failure) -> {
            late.remove(socket);
            socket.close();
            seat.close();
        });
        return false;
    }

    private static boolean hasEnded(Future<Boolean> read) throws IOException {
        try {
            return read.get(RECHECK_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNull(e.getCause());
            Throwables.throwIfUnchecked(cause);
            throw (IOException) cause;
        }
    }

    /** Stops waiting for a metastore that has failed a health check since, once one answers: the reply may never come. */
    void sweep() {
        if (metastores.anyIsHealthy()) {
            late.stream()
                    .filter(MetastoreSocket::hasFailedCheck)
                    .forEach(socket -> socket.link().timeOut());
        }
    }
}
