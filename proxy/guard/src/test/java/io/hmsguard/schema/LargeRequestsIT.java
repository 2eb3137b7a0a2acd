package io.hmsguard.schema;

import static io.hmsguard.testing.Metastores.DB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TSerializer;
import org.apache.thrift.protocol.TMessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Requests just under {@code limits.max-request-size}, at the manual's heap size. */
class LargeRequestsIT {
    private static final int NEARLY_THE_LIMIT = 99 << 20;
    private static final String PADDING = "x".repeat(1400);

    /** The guard must take the inlined schema out of each partition, which is the most that it does to a request. */
    private static byte[] addPartitions(int bytes) throws Exception {
        Partition partition = Metastores.TEN.toPartition(List.of("desk", "day"), Path.of("/warehouse"));
        partition.getSd().getSerdeInfo().putToParameters(SchemaSource.LITERAL_KEY, InlineMark.mark((ObjectNode)
                new JsonMapper().readTree("{\"type\":\"int\"}")));
        partition.putToParameters("padding", PADDING.repeat(10));
        int count = bytes / new TSerializer().serialize(partition).length;
        return Messages.call(
                "add_partitions", new ThriftHiveMetastore.add_partitions_args(Collections.nCopies(count, partition)));
    }

    @Test
    void severalAtOnceAreAllServedBesideSmallerOnes(@TempDir Path folder) throws Exception {
        List<String> names = Collections.nCopies(NEARLY_THE_LIMIT / 1404, PADDING);
        List<byte[]> requests = List.of(
                addPartitions(NEARLY_THE_LIMIT),
                addPartitions(45 << 20),
                addPartitions(12 << 20),
                addPartitions(1 << 20),
                Messages.call(
                        "get_partitions_by_names",
                        new ThriftHiveMetastore.get_partitions_by_names_args(DB, "ten", names)),
                Messages.call(
                        "get_partitions_by_filter",
                        new ThriftHiveMetastore.get_partitions_by_filter_args(
                                DB, "ten", "x".repeat(NEARLY_THE_LIMIT), Metastores.ALL)),
                Messages.call(
                        "get_all_tables", new ThriftHiveMetastore.get_all_tables_args("x".repeat(NEARLY_THE_LIMIT))));
        ExecutorService threads = Executors.newCachedThreadPool();
        try (ScriptedMetastore metastore = new ScriptedMetastore(Metastores.TEN);
                GuardProcess guard =
                        GuardProcess.start(folder, metastore.port(), "-Xmx512m -XX:+ExitOnOutOfMemoryError")) {
            metastore.on("add_partitions|get_partitions_by_filter|get_all_tables", call -> {
                metastore.forgetCalls();
                assertThat(new String(call.request(), 0, 20_000, UTF_8)).doesNotContain(InlineMark.KEY);
                return call.method().equals("add_partitions") ? 1 : List.of();
            });
            List<Future<byte[]>> replies = threads.invokeAll(requests.stream()
                    .<Callable<byte[]>>map(request -> () -> {
                        try (Client client = Client.connect(guard.port())) {
                            return client.raw().call(request);
                        }
                    })
                    .toList());

            for (Future<byte[]> reply : replies) {
                assertThat(Messages.header(reply.get()).type)
                        .as(new String(reply.get(), UTF_8))
                        .isEqualTo(TMessageType.REPLY);
                assertThat(new String(reply.get(), UTF_8)).doesNotContain("hms-guard");
            }
            assertThat(guard.child().process().isAlive()).isTrue();
        } finally {
            threads.shutdownNow();
        }
    }
}
