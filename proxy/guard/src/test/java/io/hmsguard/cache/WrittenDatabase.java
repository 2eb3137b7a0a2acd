package io.hmsguard.cache;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;

/** A database with one writer, which changes it in many ways and keeps what each read should return after each write. */
final class WrittenDatabase {
    private static final short ALL = -1;
    private static final int ATTEMPTS = 3;
    private static final HashCode EMPTY_LIST = HashCode.fromInt(0);
    private static final List<String> NAMES = List.of("first", "second");

    final List<Client.Call> reads = new ArrayList<>();

    private final SampleTable sample;
    private final Path warehouse;
    private final Random random;
    private final List<List<HashCode>> history = new CopyOnWriteArrayList<>();
    private final List<String> kindsOfWrite = new CopyOnWriteArrayList<>();

    private volatile int begun;
    private volatile int acknowledged;
    private String name = NAMES.get(0);
    private boolean exists = true;

    WrittenDatabase(String database, Metastore metastore, long seed) throws Exception {
        this.sample = new SampleTable(database, name, 2, 2, 2);
        this.warehouse = metastore.warehouse();
        this.random = new Random(seed);
        metastore.create(sample);

        reads.add(api -> api.get_database(database));
        reads.add(api -> api.get_all_tables(database));
        for (String table : NAMES) {
            reads.add(api -> api.get_table_req(new GetTableRequest(database, table)));
            reads.add(api -> api.get_partition_names(database, table, ALL));
            reads.add(api -> api.get_partitions_by_filter(database, table, "desk = \"desk000\"", ALL));
        }
    }

    /** Returns null for an error, which is never cached. */
    static HashCode replyTo(Client.Call read, Client client) throws TException {
        byte[] reply = client.replyTo(read);
        int body = 12 + ByteBuffer.wrap(reply).getInt(4);
        boolean success =
                reply[3] == TMessageType.REPLY && ByteBuffer.wrap(reply).getShort(body + 1) == 0;
        if (success && reply[body] == TType.LIST && ByteBuffer.wrap(reply).getInt(body + 4) == 0) {
            return EMPTY_LIST;
        }
        return success ? Hashing.murmur3_128().hashBytes(reply) : null;
    }

    void noteReplies(Client direct) throws TException {
        List<HashCode> replies = new ArrayList<>();
        for (Client.Call read : reads) {
            replies.add(replyTo(read, direct));
        }
        history.add(replies);
    }

    boolean failsNow(int read) {
        return history.get(history.size() - 1).get(read) == null;
    }

    int begun() {
        return begun;
    }

    int acknowledged() {
        return acknowledged;
    }

    /**
     * A read that overlaps a write may see half of it, as it may without a cache. Half of a drop or a rename is a table
     * with no partitions, which is no sign of an old reply although the table once had none.
     */
    boolean isStale(int read, HashCode reply, int acknowledgedBefore, int begunAfter) {
        if (EMPTY_LIST.equals(reply)
                && !Collections.disjoint(
                        kindsOfWrite.subList(acknowledgedBefore, begunAfter), List.of("drop", "rename"))) {
            return false;
        }
        IntPredicate isOf = state -> reply.equals(history.get(state).get(read));
        return IntStream.rangeClosed(acknowledgedBefore, begunAfter).noneMatch(isOf)
                && (acknowledgedBefore == begunAfter
                        || IntStream.range(0, acknowledgedBefore).anyMatch(isOf));
    }

    String describe(int read, HashCode reply, int acknowledgedBefore, int begunAfter) {
        List<Integer> states = IntStream.range(0, history.size())
                .filter(state -> reply.equals(history.get(state).get(read)))
                .boxed()
                .toList();
        return "read %d of %s began after write %d, overlapped %s, and got the reply of after the writes %s"
                .formatted(
                        read,
                        sample.database(),
                        acknowledgedBefore,
                        kindsOfWrite.subList(acknowledgedBefore, begunAfter),
                        states);
    }

    /** Returns the kind of write. */
    String write(Client through, Client direct) throws TException {
        Map.Entry<String, Client.Call> write = nextWrite(direct.api());
        kindsOfWrite.add(write.getKey());
        begun = history.size();
        send(write.getValue(), through, ATTEMPTS);
        acknowledged = history.size();
        noteReplies(direct);
        return write.getKey();
    }

    /** Hive 2.3's listener shares one deserializer between threads, so it now and then fails a simultaneous write. */
    private static void send(Client.Call write, Client through, int attempts) throws TException {
        try {
            write.on(through.api());
        } catch (MetaException e) {
            if (attempts == 1 || !e.getMessage().contains("Event not set up correctly")) {
                throw e;
            }
            send(write, through, attempts - 1);
        }
    }

    private Map.Entry<String, Client.Call> nextWrite(ThriftHiveMetastore.Client direct) throws TException {
        String db = sample.database();
        String current = name;
        String version = "v" + history.size();
        SampleTable named = new SampleTable(db, current, 1, 1, 2);
        if (!exists) {
            exists = true;
            Table table = named.toTable(warehouse);
            table.putToParameters("version", version);
            return Map.entry("create", api -> api.create_table(table));
        }
        Table table = direct.get_table_req(new GetTableRequest(db, current)).getTable();
        table.putToParameters("version", version);
        List<Partition> partitions = direct.get_partitions(db, current, ALL);
        return switch (partitions.isEmpty() ? 0 : random.nextInt(9)) {
            case 0, 1 ->
                Map.entry(
                        "add partition",
                        api -> api.add_partition(named.toPartition(List.of("desk000", version), warehouse)));
            case 2 -> {
                partitions.get(0).putToParameters("version", version);
                yield Map.entry("alter partition", api -> api.alter_partition(db, current, partitions.get(0)));
            }
            case 3 ->
                Map.entry(
                        "drop partition",
                        api -> api.drop_partition(db, current, partitions.get(0).getValues(), false));
            case 4 -> {
                table.getSd().addToCols(new FieldSchema(version, "string", null));
                yield Map.entry("cascade", api -> api.alter_table_with_cascade(db, current, table, true));
            }
            case 5 -> {
                name = NAMES.get(1 - NAMES.indexOf(current));
                table.setTableName(name);
                yield Map.entry("rename", api -> api.alter_table(db, current, table));
            }
            case 6 -> {
                exists = false;
                yield Map.entry("drop", api -> api.drop_table(db, current, false));
            }
            case 7 -> {
                var database = direct.get_database(db);
                database.putToParameters("version", version);
                yield Map.entry("alter database", api -> api.alter_database(db, database));
            }
            default -> Map.entry("alter", api -> api.alter_table(db, current, table));
        };
    }
}
