package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.SampleTable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.transport.TTransportException;

/** Clients that read, write and misbehave through the guards, and judge every answer by what the metastore gave directly. */
final class CheckingClients {
    static final SampleTable WITHIN = new SampleTable("risk", "within", 4, 25, 3);
    static final SampleTable OVER = new SampleTable("risk", "over", 4, 300, 3);
    static final SampleTable WRITTEN = new SampleTable("risk", "written", 1, 1, 3);
    static final String PACED_USER = "export";
    static final String CUT = "a client's request cut";
    static final String STALLED = "a client's request stalled";
    static final String RIGHT = "right replies";
    static final String PACED = "right paced replies";
    static final String REFUSED = "over-limit calls refused";
    static final String SERVED_OVER_LIMIT = "over-limit calls served";

    private static final short ALL = -1;
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** A call, and what it returned when it went to the metastore directly. */
    private interface Read {
        Object on(ThriftHiveMetastore.Client api) throws TException;
    }

    final Tally outcomes = new Tally();
    final Tally wrong = new Tally();
    final Set<String> acknowledged = ConcurrentHashMap.newKeySet();

    private final Read overLimit = api -> api.get_partitions(OVER.database(), OVER.name(), ALL);
    private final List<Read> reads = List.of(
            api -> api.get_partitions(WITHIN.database(), WITHIN.name(), ALL),
            api -> api.get_partition_names(OVER.database(), OVER.name(), ALL),
            api -> api.get_partitions_by_filter(OVER.database(), OVER.name(), "day = \"2020-01-05\"", ALL),
            api -> api.get_table_req(new GetTableRequest(OVER.database(), OVER.name())));
    private final Map<Read, Object> expected = new LinkedHashMap<>();
    private final AtomicInteger nextWrite = new AtomicInteger();
    private final List<Integer> guardPorts;
    private final Tally faults;

    CheckingClients(Client direct, List<Integer> guardPorts, Tally faults) throws TException {
        this.guardPorts = guardPorts;
        this.faults = faults;
        for (Read read : reads) {
            expected.put(read, read.on(direct.api()));
        }
        expected.put(overLimit, overLimit.on(direct.api()));
    }

    /** One client. Like Hive's, it connects again after a loss; unlike that, it never repeats a write. */
    void run(int number, long seed, BooleanSupplier running) throws InterruptedException {
        Random random = new Random(seed);
        boolean paced = number == 0;
        while (running.getAsBoolean()) {
            try (Client client = Client.connect(guardPorts.get(random.nextInt(guardPorts.size())), PATIENCE)) {
                client.api().set_ugi(paced ? PACED_USER : "user" + number, new ArrayList<>());
                for (int i = random.nextInt(60); i >= 0 && running.getAsBoolean(); i--) {
                    TimeUnit.MILLISECONDS.sleep(random.nextInt(paced ? 2000 : 600));
                    if (paced) {
                        read(client, overLimit, PACED);
                    } else {
                        act(client, random);
                    }
                }
            } catch (IOException | TTransportException e) {
                outcomes.add("lost or refused connections");
                TimeUnit.MILLISECONDS.sleep(200);
            } catch (TException e) {
                wrong.add(e.toString());
            }
        }
    }

    private void act(Client client, Random random) throws IOException, TException {
        int choice = random.nextInt(100);
        if (choice < 2) {
            breakOff(client, choice == 0, random);
        } else if (choice < 17) {
            write(client);
        } else if (choice < 32) {
            try {
                overLimit.on(client.api());
                outcomes.add(SERVED_OVER_LIMIT);
            } catch (MetaException | TApplicationException e) {
                demandRefusal(e, REFUSED);
            }
        } else {
            read(client, reads.get(random.nextInt(reads.size())), RIGHT);
        }
    }

    private void read(Client client, Read read, String outcome) throws TException {
        try {
            if (read.on(client.api()).equals(expected.get(read))) {
                outcomes.add(outcome);
            } else {
                wrong.add("a reply that differs from the direct one");
            }
        } catch (MetaException | TApplicationException e) {
            demandRefusal(e, "other calls refused, since they could not be counted");
            if (!String.valueOf(e.getMessage()).contains("cannot tell")) {
                throw e;
            }
        }
    }

    private void demandRefusal(TException error, String outcome) throws TException {
        if (!String.valueOf(error.getMessage()).startsWith("hms-guard: refused")) {
            throw error;
        }
        outcomes.add(outcome);
    }

    private void write(Client client) throws TException {
        List<String> values = List.of("w", Integer.toString(nextWrite.incrementAndGet()));
        client.api().append_partition(WRITTEN.database(), WRITTEN.name(), values);
        acknowledged.add(SampleTable.partitionName(values));
    }

    /** Sends part of a request. If it stalls, it waits for the guard to hang up. */
    private void breakOff(Client client, boolean stall, Random random) throws IOException, TException {
        byte[] request = random.nextBoolean()
                ? Messages.call("get_partitions", new ThriftHiveMetastore.get_partitions_args("risk", "over", ALL))
                : Messages.call("get_all_tables", new ThriftHiveMetastore.get_all_tables_args("risk"));
        client.raw().send(Arrays.copyOf(request, 1 + random.nextInt(request.length - 1)));
        faults.add(stall ? STALLED : CUT);
        if (stall && client.socket().getInputStream().read() >= 0) {
            wrong.add("a reply to half a request");
        }
        throw new IOException("broken off");
    }
}
