package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Client;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** Someone who makes a small call again and again, and gives up on a call after 10 seconds as Trino does. */
final class Bystander {
    static final Duration PATIENCE = Duration.ofSeconds(10);

    final Samples millis = new Samples();
    final AtomicInteger failures = new AtomicInteger();

    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final int port;
    private @Nullable Client client;

    private final Client.Call call;
    private final BooleanSupplier isTimed;

    private Bystander(int port, Client.Call call, BooleanSupplier isTimed) {
        this.isTimed = isTimed;
        this.port = port;
        this.call = call;
    }

    /** Reads a table's definition every 100 ms, for as long as the action runs. */
    static Bystander during(int port, Samples.Action action) throws Exception {
        return during(port, Bystander::readTable, Duration.ofMillis(100), () -> true, action);
    }

    /** Only calls that begin while {@code isTimed} holds are timed. Every failure counts. */
    @SuppressWarnings("FutureReturnValueIgnored") // read() counts its own failures
    static Bystander during(int port, Client.Call call, Duration pause, BooleanSupplier isTimed, Samples.Action action)
            throws Exception {
        Bystander bystander = new Bystander(port, call, isTimed);
        bystander.connect();
        bystander.thread.scheduleWithFixedDelay(
                bystander::read, pause.toMillis(), pause.toMillis(), TimeUnit.MILLISECONDS);
        try {
            action.run();
        } finally {
            bystander.thread.shutdown();
            bystander.thread.awaitTermination(2 * PATIENCE.toSeconds(), TimeUnit.SECONDS);
            bystander.disconnect();
        }
        return bystander;
    }

    static void readTable(ThriftHiveMetastore.Client api) throws TException {
        api.get_table_req(new GetTableRequest(Warehouse.LARGE.database(), Warehouse.LARGE.name()));
    }

    private Client connect() throws IOException, TException {
        if (client == null) {
            client = Client.connect(port, PATIENCE);
            call.on(client.api());
        }
        return client;
    }

    private void read() {
        boolean timed = isTimed.getAsBoolean();
        long start = System.nanoTime();
        try {
            call.on(connect().api());
        } catch (IOException | TException e) {
            failures.incrementAndGet();
            disconnect();
        }
        if (timed) {
            millis.add((System.nanoTime() - start) / 1e6);
        }
    }

    private void disconnect() {
        try (Client closing = client) {
            client = null;
        } catch (IOException e) {
            // It is of no more use either way.
        }
    }
}
