package io.hmsguard.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Closer;
import com.google.common.primitives.Bytes;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.wire.MessageBuffer;
import io.hmsguard.wire.Sink;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;

/** Sixteen clients replay the engines' calls over many tables, while another alters five tables a second directly. */
final class QueryReplay {
    static final int TABLES = 200;

    private static final int CLIENTS = 16;
    private static final int TABLES_PER_QUERY = 3;
    private static final Duration BETWEEN_WRITES = Duration.ofMillis(200);
    private static final byte[] VERSION_MARK = "version#".getBytes(UTF_8);
    private static final int VERSION_DIGITS = 8;

    record Measured(double callsPerSecond, long tableReads, long staleReads, double cpuMillisPerThousand) {}

    /** The table is -1 unless the call reads a table's definition. */
    @SuppressWarnings("ArrayRecordComponent") // read, never compared
    private record RecordedCall(byte[] request, int table) {}

    /** For each engine, the calls of its query on each three consecutive tables, one after another. */
    private final List<List<RecordedCall>> byEngine = new ArrayList<>();

    private final AtomicIntegerArray acknowledged = new AtomicIntegerArray(TABLES);
    private final Random writes = new Random(1);
    private final int writerPort;

    QueryReplay(List<List<byte[]>> queries, int writerPort) throws TException {
        this.writerPort = writerPort;
        for (List<byte[]> query : queries) {
            List<RecordedCall> calls = new ArrayList<>();
            for (int first = 0; first < TABLES; first += TABLES_PER_QUERY) {
                for (byte[] request : query) {
                    calls.add(onOtherTables(request, first));
                }
            }
            byEngine.add(calls);
        }
    }

    /** The names have one length, so that one can take another's place in a request's bytes. */
    static String tableName(int number) {
        return String.format(Locale.ROOT, "table_%03d", number);
    }

    private static RecordedCall onOtherTables(byte[] request, int first) throws TException {
        String text = new String(request, StandardCharsets.ISO_8859_1);
        for (int i = 0; i < TABLES_PER_QUERY; i++) {
            if (text.contains(tableName(i))) {
                int table = (first + i) % TABLES;
                return new RecordedCall(
                        text.replace(tableName(i), tableName(table)).getBytes(StandardCharsets.ISO_8859_1),
                        Messages.header(request).name.matches("get_table(_req)?") ? table : -1);
            }
        }
        return new RecordedCall(request, -1);
    }

    Measured run(int port, Metastore serving, Duration time) throws Exception {
        LongAdder tableReads = new LongAdder();
        LongAdder staleReads = new LongAdder();
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
        try (Client writer = Client.connect(writerPort);
                Closer open = Closer.create()) {
            List<LightClient> clients = new ArrayList<>();
            for (int i = 0; i < CLIENTS; i++) {
                clients.add(open.register(new LightClient(port)));
            }
            Future<?> writing = thread.scheduleAtFixedRate(
                    () -> write(writer), 0, BETWEEN_WRITES.toMillis(), TimeUnit.MILLISECONDS);
            Duration cpuBefore = cpuOf(serving);
            double perSecond = Throughput.measure(clients, time, (client, number, round) -> {
                List<RecordedCall> calls = byEngine.get(number % byEngine.size());
                RecordedCall call = calls.get((number * calls.size() / CLIENTS + round) % calls.size());
                if (call.table < 0) {
                    client.call(call.request, Sink.DISCARD);
                    return;
                }
                int expected = acknowledged.get(call.table);
                try (MessageBuffer reply = new MessageBuffer(Long.MAX_VALUE)) {
                    client.call(call.request, reply);
                    tableReads.increment();
                    staleReads.add(versionIn(reply.written().array()) < expected ? 1 : 0);
                }
            });
            double cpuMillis = (double) cpuOf(serving).minus(cpuBefore).toMillis();
            if (writing.isDone()) {
                writing.get();
            }
            thread.shutdown();
            thread.awaitTermination(1, TimeUnit.MINUTES);
            return new Measured(
                    perSecond, tableReads.sum(), staleReads.sum(), 1000 * cpuMillis / (perSecond * time.toSeconds()));
        } finally {
            thread.shutdownNow();
        }
    }

    static Duration cpuOf(Metastore metastore) {
        return metastore.child().process().info().totalCpuDuration().orElseThrow();
    }

    private void write(Client writer) {
        int number = writes.nextInt(TABLES);
        int version = acknowledged.get(number) + 1;
        try {
            Table table = writer.api()
                    .get_table_req(new GetTableRequest("risk", tableName(number)))
                    .getTable();
            table.putToParameters("benchmark", String.format(Locale.ROOT, "version#%08d", version));
            writer.api().alter_table("risk", tableName(number), table);
        } catch (TException e) {
            throw new IllegalStateException("a write failed", e);
        }
        acknowledged.set(number, version);
    }

    private static int versionIn(byte[] reply) {
        int at = Bytes.indexOf(reply, VERSION_MARK);
        return at < 0 ? 0 : Integer.parseInt(new String(reply, at + VERSION_MARK.length, VERSION_DIGITS, UTF_8));
    }
}
