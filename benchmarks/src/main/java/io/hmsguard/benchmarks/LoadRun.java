package io.hmsguard.benchmarks;

import com.google.common.base.Ascii;
import com.google.common.io.Closer;
import io.hmsguard.sandbox.Client;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMap;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TProtocolUtil;
import org.apache.thrift.protocol.TType;

/** One workload, run once against a metastore or a guard. */
final class LoadRun {
    static final Duration LOOP_TIME = Duration.ofSeconds(15);

    private static final Duration STALL_TIME = Duration.ofSeconds(15);

    private final Workload workload;
    private final int port;
    private final AtomicInteger completed = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();
    private volatile String firstFailure = "";
    private volatile boolean allLooping;
    private double seconds;

    LoadRun(Workload workload, int port) {
        this.workload = workload;
        this.port = port;
    }

    /** Gives up on the clients after the limit, or as soon as the metastore is known to be lost. */
    void run(Duration limit, BooleanSupplier isLost) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Closer clients = Closer.create()) {
            List<Client> connected = new ArrayList<>();
            for (int i = 0; i < workload.clients(); i++) {
                Client client = Client.connect(port, limit);
                clients.register(client::close);
                client.api().set_ugi(workload.user().replace("#", "" + i), List.of());
                connected.add(client);
            }
            long start = System.nanoTime();
            for (int i = 0; i < connected.size(); i++) {
                int number = i;
                threads.execute(() -> work(connected.get(number), number, start));
            }
            allLooping = true;
            threads.shutdown();
            while (!threads.awaitTermination(500, TimeUnit.MILLISECONDS)
                    && System.nanoTime() - start < limit.toNanos()
                    && !isLost.getAsBoolean()) {
                // The condition does the waiting.
            }
            seconds = (System.nanoTime() - start) / 1e9;
        }
        threads.shutdownNow();
        threads.awaitTermination(1, TimeUnit.MINUTES);
    }

    private void work(Client client, int number, long start) {
        try {
            do {
                workload.request().send(client.api(), number);
                if (workload.style() == Workload.Style.STALL) {
                    TimeUnit.SECONDS.sleep(STALL_TIME.toSeconds());
                }
                long rows = readReply(client.api().getInputProtocol());
                if (workload.rows() != Workload.ANY && rows != workload.rows()) {
                    throw new TException("the reply had " + rows + " rows");
                }
                completed.incrementAndGet();
            } while (workload.style() == Workload.Style.LOOP && System.nanoTime() - start < LOOP_TIME.toNanos());
        } catch (TException | InterruptedException e) {
            firstFailure = failed.getAndIncrement() == 0 ? e.toString() : firstFailure;
        }
        allLooping = false;
    }

    /** Returns the size of the reply's first list or map, and keeps nothing of it. */
    private static long readReply(TProtocol in) throws TException {
        if (in.readMessageBegin().type != TMessageType.REPLY) {
            throw TApplicationException.readFrom(in);
        }
        TField result = in.readFieldBegin();
        if (result.id != 0) {
            MetaException error = new MetaException();
            error.read(in);
            throw error;
        }
        long rows = skip(in, result.type);
        in.readFieldBegin();
        return rows;
    }

    private static long skip(TProtocol in, byte type) throws TException {
        long rows = Workload.ANY;
        if (type == TType.STRUCT) {
            for (TField field = in.readFieldBegin(); field.type != TType.STOP; field = in.readFieldBegin()) {
                long inField = skip(in, field.type);
                rows = rows == Workload.ANY ? inField : rows;
            }
        } else if (type == TType.LIST) {
            TList list = in.readListBegin();
            for (rows = 0; rows < list.size; rows++) {
                TProtocolUtil.skip(in, list.elemType);
            }
        } else if (type == TType.MAP) {
            TMap map = in.readMapBegin();
            for (rows = 0; rows < map.size; rows++) {
                TProtocolUtil.skip(in, map.keyType);
                TProtocolUtil.skip(in, map.valueType);
            }
        } else {
            TProtocolUtil.skip(in, type);
        }
        return rows;
    }

    /** A loop is over for the bystander when its first client stops, or the quick calls after that would outnumber the slow. */
    boolean isAtFullStrength() {
        return workload.style() != Workload.Style.LOOP || allLooping;
    }

    boolean isComplete() {
        return failed.get() == 0 && completed.get() >= workload.clients();
    }

    double perSecond() {
        return completed.get() / seconds;
    }

    @Override
    public String toString() {
        String done = String.format(Locale.ROOT, "%,d done in %.1f s", completed.get(), seconds);
        return isComplete()
                ? done
                : done + ", " + failed + " failed (" + Ascii.truncate(firstFailure, 160, "...") + ")";
    }
}
