package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.SampleTable;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;

/** One way to the replay server, and what has been measured on it: one sample of each kind per round. */
final class RelayTarget {
    static final int CONNECTIONS = 16;
    private static final Duration BURST = Duration.ofSeconds(1);

    final String name;
    final Samples callsPerSecond = new Samples();
    final Samples listingsPerSecond = new Samples();
    final Samples latencyMillis = new Samples();
    final Samples largeReplyMillis = new Samples();
    final Samples connectMillis = new Samples();

    private final int port;
    private final RawCall setUser;
    private final RawCall getTable;
    private final RawCall listSome;
    private final RawCall listAll;

    RelayTarget(String name, int port, SampleTable table) throws IOException, TException {
        this.name = name;
        this.port = port;
        String db = table.database();
        setUser = RawCall.learn(
                port, Messages.call("set_ugi", new ThriftHiveMetastore.set_ugi_args("ann", List.of("staff"))));
        getTable = RawCall.learn(
                port,
                Messages.call(
                        "get_table_req",
                        new ThriftHiveMetastore.get_table_req_args(new GetTableRequest(db, table.name()))));
        listSome = RawCall.learn(
                port,
                Messages.call(
                        "get_partitions_by_names",
                        new ThriftHiveMetastore.get_partitions_by_names_args(
                                db, table.name(), table.partitionNames().subList(0, 10))));
        listAll = RawCall.learn(
                port,
                Messages.call(
                        "get_partitions", new ThriftHiveMetastore.get_partitions_args(db, table.name(), (short) -1)));
    }

    int largeReplyBytes() {
        return listAll.replyBytes();
    }

    void runRound(ExecutorService threads, boolean counted) throws Exception {
        double calls = rate(threads, getTable);
        double listings = rate(threads, listSome);
        double latency;
        double large;
        try (SocketChannel channel = RawCall.connect(port)) {
            latency = Samples.timing(5000, () -> getTable.makeOn(channel)).median();
            large = Samples.timing(15, () -> listAll.makeOn(channel)).median();
        }
        double connect = Samples.timing(400, () -> {
                    try (SocketChannel channel = RawCall.connect(port)) {
                        setUser.makeOn(channel);
                        getTable.makeOn(channel);
                    }
                })
                .median();
        if (counted) {
            callsPerSecond.add(calls);
            listingsPerSecond.add(listings);
            latencyMillis.add(latency);
            largeReplyMillis.add(large);
            connectMillis.add(connect);
        }
    }

    private double rate(ExecutorService threads, RawCall call) throws Exception {
        long start = System.nanoTime();
        Callable<Long> caller = () -> {
            long calls = 0;
            try (SocketChannel channel = RawCall.connect(port)) {
                for (; System.nanoTime() - start < BURST.toNanos(); calls++) {
                    call.makeOn(channel);
                }
            }
            return calls;
        };
        long total = 0;
        for (Future<Long> calls : threads.invokeAll(Collections.nCopies(CONNECTIONS, caller))) {
            total += calls.get();
        }
        return total / ((System.nanoTime() - start) / 1e9);
    }
}
