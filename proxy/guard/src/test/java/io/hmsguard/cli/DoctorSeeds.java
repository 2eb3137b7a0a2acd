package io.hmsguard.cli;

import static io.hmsguard.cli.OwnDatabase.columns;
import static io.hmsguard.cli.OwnDatabase.manyColumns;
import static io.hmsguard.cli.OwnDatabase.partition;
import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;

import io.hmsguard.sandbox.SampleTable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;

/** A warehouse with each fault, and one with everything that only looks like a fault. */
final class DoctorSeeds {
    static final String HOSTILE_NAME = "<img src=x onerror=alert(1)>\033[2J";
    private static final long LARGE = 200L << 20;

    private DoctorSeeds() {}

    /** The guard inlines schemas. */
    static void seedFaults(OwnDatabase db, ThriftHiveMetastore.Client guard) throws Exception {
        seedSchemaFaults(db);
        seedPartitionFaults(db);
        seedStoredLiterals(db, guard);
        seedFileFaults(db);
    }

    private static void seedSchemaFaults(OwnDatabase db) throws Exception {
        Table missing = db.draft("missing");
        missing.putToParameters(URL_KEY, db.url("gone.avsc"));
        db.store(missing);
        db.store(db.withSchema("invalid", "{\"type\": \"rec"));
        db.store(db.withSchema("stale", V2));

        Table impala = db.withSchema(
                "impala",
                record(
                        "{'name':'kind','type':{'type':'enum','name':'K','symbols':['A']}}",
                        "{'name':'tags','type':{'type':'array','items':'string'}}"));
        impala.getSd().setCols(columns("kind string", "tags array<string>"));
        db.store(impala);

        Table twoSchemas = db.withSchema("two_schemas", V1);
        twoSchemas.getSd().getSerdeInfo().putToParameters(URL_KEY, db.schemaFile("impalas.avsc", V2));
        db.store(twoSchemas);

        Table wide = db.draft("wide");
        wide.getSd().setCols(manyColumns(50));
        db.store(wide);
    }

    private static void seedPartitionFaults(OwnDatabase db) throws Exception {
        Table avro = db.withSchema("own_schemas", V1, "day string");
        Partition other = partition(avro, "2");
        other.getSd().getSerdeInfo().putToParameters(URL_KEY, db.schemaFile("other.avsc", V2));
        Partition lost = partition(avro, "3");
        lost.putToParameters(URL_KEY, db.url("lost.avsc"));
        db.store(avro, partition(avro, "1"), other, lost);

        Table parquet = db.parquet("own_columns", "day string");
        parquet.getSd().setCols(columns("id bigint", "note string"));
        Partition retyped = partition(parquet, "2");
        retyped.getSd().setCols(columns("id string", "note string"));
        Partition older = partition(parquet, "3");
        older.getSd().setCols(columns("id bigint"));
        db.store(parquet, partition(parquet, "1"), retyped, older);
    }

    /** As it happens in life: read through the guard, and written directly. */
    private static void seedStoredLiterals(OwnDatabase db, ThriftHiveMetastore.Client guard) throws Exception {
        db.store(db.withSchema("frozen", V1));
        Table inlined =
                guard.get_table_req(new GetTableRequest(db.name, "frozen")).getTable();
        db.api().alter_table(db.name, "frozen", inlined);

        Table table = db.withSchema("frozen_partition", V1, "day string");
        Partition frozen = partition(table, "1");
        frozen.putToParameters(LITERAL_KEY, inlined.getParameters().get(LITERAL_KEY));
        db.store(table, frozen, partition(table, "2"));
    }

    private static void seedFileFaults(OwnDatabase db) throws Exception {
        Table folders = db.draft("folders", "day string", "hour int");
        db.store(folders, partition(folders, "2024-01-01", "7"));
        db.file("folders/day=2024-01-01/hour=7/events.avro", LARGE);
        db.file("folders/day=2024-01-01/hour=7/events.2.avro.tmp", 10);
        db.file("folders/day=2024-01-01/hour=7/late/more/events.avro", LARGE);
        db.file("folders/day=2024-01-01/hour=8/events.avro", LARGE);
        db.file("folders/" + HOSTILE_NAME + "/events.avro", LARGE);
        db.file("folders/day=2024-01-01/stray.avro", LARGE);

        db.store(db.draft("tiny_files"));
        for (int i = 0; i < 12; i++) {
            db.file("tiny_files/events." + i + ".avro", 2048);
        }

        Table daily = db.draft("tiny_partitions", "day date");
        List<String> days = IntStream.range(0, 100).mapToObj(SampleTable::day).toList();
        db.store(daily, days.stream().map(day -> partition(daily, day)).toArray(Partition[]::new));
        for (String day : days) {
            db.file("tiny_partitions/day=" + day + "/events.avro", 3072);
        }

        Table elsewhere = db.draft("elsewhere", "day string");
        db.store(elsewhere);
        // The metastore takes only a file system that it has. This one lists nothing, and never connects to try.
        elsewhere.getSd().setLocation("http://127.0.0.1:" + db.port + "/elsewhere");
        elsewhere.putToParameters(URL_KEY, "nosuch://bucket/1.avsc");
        db.api().alter_table(db.name, "elsewhere", elsewhere);
    }

    static void seedHealth(OwnDatabase db) throws Exception {
        Table events = db.draft("events", "day string", "hour int");
        events.getSd().setCols(columns("id bigint", "code varchar(3)", "level tinyint", "at timestamp"));
        String schema = record(
                ID,
                "{'name':'Code','type':['null','string'],'default':null}",
                "{'name':'level','type':'int'}",
                "{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}}");
        events.putToParameters(URL_KEY, db.schemaFile("events/schemas/2.avsc", schema));
        Partition padded = partition(events, "2024-01-01", "7");
        padded.getSd().setLocation(db.url("events/day=2024-01-01/hour=07"));
        Partition moved = partition(events, "2023-12-31", "1");
        moved.getSd().setLocation(db.url("events/archive/2023/1"));
        moved.getSd().setCols(columns("id bigint"));
        Partition sameSchema = partition(events, "a:b/c", "9");
        sameSchema.putToParameters(URL_KEY, db.schemaFile("copy.avsc", schema));
        db.store(events, padded, moved, sameSchema);
        db.file("events/archive/2023/1/events.avro", LARGE);
        db.file("events/.hive-staging_1/part-0", 1);
        for (String name : List.of("_SUCCESS", "_events.avro.tmp", ".a.crc", "_temporary/0/part", "empty/_SUCCESS")) {
            db.file("events/day=2024-01-01/hour=07/" + name, 1);
        }
        for (int i = 0; i < 12; i++) {
            db.file("events/day=2024-01-01/hour=07/events." + i + ".avro", LARGE);
        }

        Table columnar = db.parquet("columnar");
        columnar.getSd().setCols(manyColumns(60));
        db.store(columnar);
        db.file("columnar/only.parquet", 100);

        Table iceberg = db.parquet("iceberg");
        iceberg.putToParameters("table_type", "ICEBERG");
        db.store(iceberg);
        db.file("iceberg/metadata/v1.json", 100);

        Table view = db.draft("a_view", "day string");
        view.setTableType("VIRTUAL_VIEW");
        view.getParameters().clear();
        view.getSd().unsetLocation();
        db.store(view);
    }
}
