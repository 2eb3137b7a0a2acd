package io.hmsguard.notify;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import io.hmsguard.config.Values;
import io.hmsguard.metrics.Metric;
import io.hmsguard.metrics.Metrics;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts messages in order, and keeps them while the endpoint is down. Nothing that it logs comes from the URL. */
final class Webhook {
    static final Metric NOTIFICATIONS = Metric.of("notifications", "Attempts to post a chat message.", "result");

    private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    private static final int MAX_QUEUED = 20;

    /** What became of a message. One that has failed is tried again. */
    enum Delivery {
        SENT,
        FAILED,
        DROPPED
    }

    private final URI url;
    private final Metrics metrics;
    private final InstantSource clock;
    private final Supplier<HttpClient> http = Suppliers.memoize(() -> HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build());
    private final BlockingQueue<Supplier<String>> queue = new ArrayBlockingQueue<>(MAX_QUEUED);
    private final AtomicLong lost = new AtomicLong();
    private @Nullable String current;
    private Duration pause = Duration.ZERO;
    private Instant nextAttempt = Instant.MIN;
    private volatile String problem = "";

    Webhook(URI url, Metrics metrics, InstantSource clock) {
        this.url = url;
        this.metrics = metrics;
        this.clock = clock;
    }

    /** Never blocks. When the queue is full, the oldest message gives way. */
    void add(Supplier<String> text) {
        while (!queue.offer(text)) {
            if (queue.poll() != null) {
                lost.incrementAndGet();
                metrics.counter(NOTIFICATIONS, Delivery.DROPPED).mark();
            }
        }
    }

    /** Returns why the last attempt failed, or an empty string. */
    String problem() {
        return problem;
    }

    void sendNext() {
        if (current == null) {
            Supplier<String> next = queue.poll();
            if (next != null) {
                long missed = lost.getAndSet(0);
                current = next.get()
                        + (missed == 0
                                ? ""
                                : "\n(" + Values.format(missed) + " earlier messages could not be delivered.)");
            }
        }
        if (current == null || clock.instant().isBefore(nextAttempt)) {
            return;
        }
        Delivery delivery = post(current);
        if (delivery == Delivery.FAILED) {
            pause = pause.isZero() ? FIRST_PAUSE : Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
            nextAttempt = clock.instant().plus(pause);
        } else {
            pause = Duration.ZERO;
            current = null;
        }
        metrics.counter(NOTIFICATIONS, delivery).mark();
    }

    private Delivery post(String text) {
        HttpRequest request = HttpRequest.newBuilder(url)
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json; charset=utf-8")
                .POST(HttpRequest.BodyPublishers.ofString(
                        JsonNodeFactory.instance.objectNode().put("text", text).toString()))
                .build();
        Future<HttpResponse<Void>> response = http.get().sendAsync(request, HttpResponse.BodyHandlers.discarding());
        try {
            int status = response.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS).statusCode();
            if (status / 100 == 2) {
                problem = "";
                return Delivery.SENT;
            }
            note("it answers with HTTP status " + status);
            return status == 408 || status == 429 || status >= 500 ? Delivery.FAILED : Delivery.DROPPED;
        } catch (ExecutionException e) {
            // An exception's message may quote the URL, so only its kind is told.
            note("it cannot be reached ("
                    + Objects.requireNonNullElse(e.getCause(), e).getClass().getSimpleName() + ")");
        } catch (TimeoutException e) {
            response.cancel(true);
            note("it does not answer within " + Values.format(TIMEOUT));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Delivery.FAILED;
    }

    private void note(String fault) {
        if (problem.isEmpty()) {
            LOG.warn("Chat messages do not reach notify.url: {}", fault);
        }
        problem = fault + ", as of " + clock.instant().truncatedTo(ChronoUnit.SECONDS);
    }
}
