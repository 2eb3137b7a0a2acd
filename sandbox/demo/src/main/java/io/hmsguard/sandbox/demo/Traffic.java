package io.hmsguard.sandbox.demo;

import static io.hmsguard.sandbox.SampleTable.day;
import static io.hmsguard.sandbox.SampleTable.desk;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.SampleTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;

/** Real calls in the shapes that engines make, from several service accounts: mostly good, some not. */
final class Traffic {
    private static final short ALL = -1;

    /** One kind of query, and how often it comes relative to the others. */
    private record Query(int weight, String user, SampleTable table, Client.Call calls) {}

    private final SplittableRandom random = new SplittableRandom(1);
    private final int port;
    private final Clicks clicks;
    private final List<Query> queries;

    Traffic(int port, Clicks clicks) {
        this.clicks = clicks;
        this.port = port;
        this.queries = List.of(
                new Query(
                        20,
                        "reports",
                        Demo.POSITIONS,
                        api -> api.get_partitions_by_filter(
                                "risk", "positions", "day = \"" + day(random.nextInt(100)) + "\"", ALL)),
                new Query(
                        12,
                        "spark",
                        Demo.TRADES,
                        api -> api.get_partitions_ps(
                                "risk", "trades", List.of(desk(random.nextInt(80)), day(random.nextInt(250))), ALL)),
                new Query(
                        12,
                        "trino",
                        Demo.CLICKS,
                        api -> api.get_partitions_by_names(
                                "web",
                                "clicks",
                                api.get_partition_names_ps(
                                        "web", "clicks", List.of("", day(random.nextInt(120))), ALL))),
                new Query(
                        2,
                        "spark",
                        Demo.TRADES,
                        api -> api.get_partitions_ps_with_auth(
                                "risk", "trades", List.of("", ""), ALL, "spark", List.of())),
                new Query(
                        2,
                        "notebook",
                        Demo.TRADES,
                        api -> api.get_partitions_by_filter(
                                "risk", "trades", "desk >= \"" + desk(60 + random.nextInt(15)) + "\"", ALL)),
                new Query(1, "trino", Demo.TRADES, Traffic::scanInBatches),
                new Query(
                        2,
                        "marketing",
                        Demo.CLICKS,
                        api -> api.get_partitions_by_filter(
                                "web", "clicks", "day >= \"" + day(70 + random.nextInt(10)) + "\"", ALL)),
                new Query(
                        4, "trino", new SampleTable("web", "events", 0, 0, 0), api -> api.get_fields("web", "events")),
                new Query(1, "etl", Demo.POSITIONS, api -> api.get_partitions("risk", "positions", ALL)));
    }

    private static void scanInBatches(ThriftHiveMetastore.Client api) throws TException {
        List<String> names = api.get_partition_names("risk", "trades", ALL);
        for (int from = 0; from < names.size(); from += 100) {
            api.get_partitions_by_names("risk", "trades", names.subList(from, from + 100));
        }
    }

    int sendOneOfEach() throws IOException, TException {
        for (Query query : queries) {
            send(query);
        }
        return queries.size();
    }

    void trickleUntil(Future<?> end) throws InterruptedException, ExecutionException {
        List<Query> weighted = queries.stream()
                .flatMap(query -> Collections.nCopies(query.weight, query).stream())
                .toList();
        while (!end.isDone()) {
            try {
                send(weighted.get(random.nextInt(weighted.size())));
                if (random.nextInt(20) == 0) {
                    clicks.send();
                }
            } catch (IOException | TException e) {
                // Ctrl-C has reached the guard first, or someone has dropped a table.
            }
            try {
                end.get(200 + random.nextInt(1500), TimeUnit.MILLISECONDS);
            } catch (TimeoutException stillRunning) {
                // Time for the next query.
            }
        }
    }

    private void send(Query query) throws IOException, TException {
        try (Client client = Client.connect(port)) {
            client.api().set_ugi(query.user, new ArrayList<>());
            client.api().get_table_req(new GetTableRequest(query.table.database(), query.table.name()));
            query.calls.on(client.api());
        } catch (MetaException | TApplicationException e) {
            if (!String.valueOf(e.getMessage()).startsWith("hms-guard:")) {
                throw e;
            }
        }
    }
}
