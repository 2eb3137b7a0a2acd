package io.hmsguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.sandbox.SiteFile;
import io.hmsguard.testing.InMemoryCatalog;
import io.hmsguard.testing.Schemas;
import io.hmsguard.testing.ScriptedMetastore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * A state folder that the first release wrote, in format 5, and the warehouse that it wrote it about. Never write it
 * again with newer code.
 *
 * <p>There, ana listed {@code risk.ten} twice, and zoë was refused {@code risk.eleven}. ana gave {@code risk.events} a
 * second schema, and was refused a third. The guard swept {@code logs.clicks}, and recorded a refresh of its day
 * 2020-02-01 in a dry run. The refresh of 2020-02-02 failed, and is still due. ann got two tokens, good until the end
 * of 2036, and cancelled one.
 */
public final class ReleasedState {
    /** Just after it was written. */
    static final Instant TIME = Instant.parse("2026-12-31T01:46:00Z");

    static final String POLICY = """
            version: 1
            partitions: {max-partitions: 10}
            schemas: {rules: [{name: events, tables: risk.events, compatibility: backward-transitive}]}
            freshness: {rules: [{name: logs, tables: "logs.*"}]}
            """;

    private static final SampleTable CLICKS = new SampleTable("logs", "clicks", 1, 2, 1);
    private static final FileTime LONG_AGO = FileTime.from(Instant.parse("2020-01-03T00:00:00Z"));

    private ReleasedState() {}

    /** Makes {@code state} in that folder. */
    public static Path copyTo(Path folder) throws IOException {
        Path state = Files.createDirectories(folder.resolve("state"));
        Files.write(state.resolve("guard.db"), Resources.toByteArray(Resources.getResource("released-state/guard.db")));
        return state;
    }

    /** The name is "good" or "cancelled". */
    public static String token(String name) throws IOException {
        return Resources.toString(Resources.getResource("released-state/" + name + ".token"), UTF_8);
    }

    /** A mount table in the folder's {@code core-site.xml} gives the files the same location on every machine. */
    static void makeWarehouse(Path folder, ScriptedMetastore metastore) throws Exception {
        Table events = SampleTable.of("events", 1, 1).toTable(InMemoryCatalog.WAREHOUSE);
        events.putToParameters(Schemas.LITERAL_KEY, Schemas.V2);
        metastore.catalog.create_table(events);

        Table clicks = CLICKS.toTable(InMemoryCatalog.WAREHOUSE);
        clicks.getSd().setLocation("viewfs://warehouse/data/clicks");
        metastore.catalog.create_table(clicks);
        for (int day = 0; day < CLICKS.partitions(); day++) {
            metastore.catalog.append_partition("logs", "clicks", CLICKS.values(day));
            roll(folder, SampleTable.day(day), "first.avro");
        }
        SiteFile.write(
                folder.resolve("core-site.xml"),
                Map.of(
                        "fs.viewfs.mounttable.warehouse.link./data",
                        folder.resolve("data").toUri().toString()));
    }

    /** The file is dated long ago, so that only a guard that remembers its folder can tell that it is new. */
    static void roll(Path folder, String day, String name) throws IOException {
        Path partition = Files.createDirectories(folder.resolve("data/clicks/desk=desk000/day=" + day));
        Files.setLastModifiedTime(Files.writeString(partition.resolve(name), "rows"), LONG_AGO);
        Files.setLastModifiedTime(partition, LONG_AGO);
    }
}
