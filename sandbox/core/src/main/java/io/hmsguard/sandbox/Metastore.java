package io.hmsguard.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.thrift.TException;

/** A real Hive metastore in a child JVM, on a free loopback port. */
public final class Metastore implements AutoCloseable {
    /** Short runs are over before the optimising compiler pays for itself. */
    public static final List<String> QUICK_START = List.of("-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private static final int DERBY_BATCH = 100;

    private final Scratch scratch;
    private final int port = Loopback.freePort();
    private final List<Database> owned = new ArrayList<>();
    private final ProcessBuilder command;
    private Child child;

    private Metastore(
            HiveVersion version, Scratch scratch, Database database, List<String> jvmOptions, Map<String, String> extra)
            throws IOException {
        this.scratch = scratch;
        Map<String, String> settings = new LinkedHashMap<>(database.connectionSettings());
        settings.put("hive.metastore.warehouse.dir", "file:" + scratch.path().resolve("warehouse"));
        settings.put("metastore.thrift.bind.host", "127.0.0.1");
        settings.put("metastore.task.threads.always", "org.apache.hadoop.hive.metastore.events.EventCleanerTask");
        settings.put("metastore.housekeeping.threads.on", "false");
        settings.put("metastore.compactor.initiator.on", "false");
        settings.put("metastore.compactor.cleaner.on", "false");
        settings.putAll(extra);
        String file = version == HiveVersion.HIVE_2_3 ? "hive-site.xml" : "metastore-site.xml";
        SiteFile.write(scratch.path().resolve(file), settings);
        SiteFile.writeCore(scratch.path(), settings);
        List<String> options = new ArrayList<>(jvmOptions);
        options.add("-Dderby.system.durability=test");
        command = Child.jvm(
                Child.thisJava(),
                version.module,
                scratch.path(),
                options,
                version.mainClass,
                "-p",
                Integer.toString(port));
        child = Child.start(command, scratch.path().resolve("metastore.log")).awaitPort(port);
    }

    /** Hive 4 on a database that the caller closes. */
    public static Metastore start(Database database, List<String> jvmOptions, Map<String, String> settings)
            throws IOException {
        return new Metastore(HiveVersion.HIVE_4_0, Scratch.create("metastore"), database, jvmOptions, settings);
    }

    /** A metastore that logs its changes, and lets anyone read that log. The older ones work on Hive 4's schema too. */
    public static Metastore logging(
            HiveVersion version, Postgres postgres, List<String> jvmOptions, Map<String, String> extra)
            throws IOException, SQLException {
        if (version == HiveVersion.HIVE_2_3) {
            // Hive 2's own schema lets events share an id.
            postgres.execute("DROP INDEX IF EXISTS `NOTIFICATION_LOG_EVENT_ID`");
        }
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put(
                "hive.metastore.transactional.event.listeners",
                version == HiveVersion.HIVE_4_0
                        ? "io.hmsguard.sandbox.metastore4.StandInDbNotificationListener"
                        : "org.apache.hive.hcatalog.listener.DbNotificationListener");
        settings.put("hive.metastore.event.db.notification.api.auth", "false");
        settings.put("hive.metastore.schema.verification", "false");
        settings.put("hive.metastore.schema.verification.record.version", "false");
        if (version == HiveVersion.HIVE_3_1) {
            settings.put(
                    "metastore.expression.proxy", "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy");
        }
        settings.putAll(extra);
        return new Metastore(version, Scratch.create("metastore"), postgres, jvmOptions, settings);
    }

    /** A metastore on a Derby database of its own, holding these tables. */
    public static Metastore onDerby(HiveVersion version, SampleTable... tables)
            throws IOException, SQLException, TException {
        if (version == HiveVersion.HIVE_4_0) {
            return onDerby(List.of(), Map.of(), tables);
        }
        Scratch scratch = Scratch.create("metastore");
        Derby derby = Derby.empty();
        Map<String, String> settings = Map.of(
                "datanucleus.schema.autoCreateAll", "true",
                "hive.metastore.schema.verification", "false",
                "metastore.expression.proxy", "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy");
        Metastore metastore = new Metastore(version, scratch, derby, QUICK_START, settings).owning(derby);
        for (SampleTable table : tables) {
            metastore.create(table);
        }
        return metastore;
    }

    /** The same for Hive 4, with further options and settings. */
    public static Metastore onDerby(List<String> javaOptions, Map<String, String> settings, SampleTable... tables)
            throws IOException, SQLException {
        Scratch scratch = Scratch.create("metastore");
        Derby derby = Derby.create();
        for (SampleTable table : tables) {
            derby.seed(table, scratch.path().resolve("warehouse"));
        }
        return new Metastore(
                        HiveVersion.HIVE_4_0,
                        scratch,
                        derby,
                        Stream.concat(QUICK_START.stream(), javaOptions.stream())
                                .toList(),
                        settings)
                .owning(derby);
    }

    /** A new process, on the same port and database. */
    public void restart() throws IOException {
        child.close();
        child = Child.start(command, scratch.path().resolve("metastore.log")).awaitPort(port);
    }

    private Metastore owning(Database database) {
        owned.add(database);
        return this;
    }

    /** Creates a small table and its partitions through the API. */
    public void create(SampleTable table) throws IOException, TException {
        try (Client client = Client.connect(port)) {
            if (!client.api().get_all_databases().contains(table.database())) {
                var database = new org.apache.hadoop.hive.metastore.api.Database();
                database.setName(table.database());
                database.setLocationUri(table.databaseLocation(warehouse()));
                client.api().create_database(database);
            }
            client.api().create_table(table.toTable(warehouse()));
            for (int first = 0; first < table.partitions(); first += DERBY_BATCH) {
                List<Partition> batch = IntStream.range(first, Math.min(first + DERBY_BATCH, table.partitions()))
                        .mapToObj(i -> table.toPartition(table.values(i), warehouse()))
                        .toList();
                client.api().add_partitions(batch);
            }
        }
    }

    public int port() {
        return port;
    }

    public Path warehouse() {
        return scratch.path().resolve("warehouse");
    }

    public Child child() {
        return child;
    }

    @Override
    public void close() throws IOException {
        child.kill(); // nothing in it is worth an orderly shutdown
        for (Database database : owned) {
            database.close();
        }
        scratch.close();
    }
}
