package io.hmsguard.sandbox.metastore4;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.RetryingMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.thrift.TException;

/** Hive's retrying clients, on their default settings, listing a table over and over: some busily and some seldom. */
final class SteadyReader {
    private static final Duration LONGEST_RUN = Duration.ofMinutes(5);

    private final Map<String, Long> outcomes = new ConcurrentSkipListMap<>();

    SteadyReader(String uris, String database, String table) throws MetaException {
        for (int pauseMillis : List.of(10, 20, 100, 1000)) {
            Configuration conf = MetastoreConf.newMetastoreConf();
            conf.set("metastore.thrift.uris", uris);
            conf.set("metastore.client.cache.v2.enabled", "false");
            IMetaStoreClient client = RetryingMetaStoreClient.getProxy(conf, false);
            Thread thread = new Thread(() -> read(client, database, table, Duration.ofMillis(pauseMillis)));
            thread.setDaemon(true);
            thread.start();
        }
    }

    private void read(IMetaStoreClient client, String database, String table, Duration pause) {
        for (Instant end = Instant.now().plus(LONGEST_RUN); Instant.now().isBefore(end); ) {
            String outcome;
            try {
                outcome = client.listPartitions(database, table, (short) -1).size() + " partitions";
            } catch (TException | RuntimeException e) {
                outcome = e.toString();
            }
            outcomes.merge(outcome, 1L, Long::sum);
            LockSupport.parkNanos(pause.toNanos());
        }
    }

    /** Each outcome after how often it has come, such as "120 times 3 partitions". */
    String report() {
        return outcomes.entrySet().stream()
                .map(outcome -> outcome.getValue() + " times " + outcome.getKey())
                .collect(Collectors.joining("; "));
    }
}
