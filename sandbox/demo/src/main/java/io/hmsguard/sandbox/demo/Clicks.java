package io.hmsguard.sandbox.demo;

import static org.awaitility.Awaitility.await;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Flume;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.sandbox.Metastore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;

/** A table that a real Flume agent writes to, and whose schema is at a URL. */
final class Clicks implements AutoCloseable {
    private static final String SCHEMA = """
            {"type": "record", "name": "Click", "fields": [{"name": "page", "type": "string"}]}""";

    private final GuardProcess guard;
    private final String schemaUrl;
    private final Flume flume;

    Clicks(Metastore metastore, GuardProcess guard, Path schemas) throws IOException, TException {
        this.guard = guard;
        this.schemaUrl = "file:"
                + Files.writeString(
                        Files.createDirectories(schemas.resolve("events")).resolve("1.avsc"), SCHEMA);
        Table table = HourlyTable.draft(
                "web", "events", "file:" + metastore.warehouse().resolve("web.db/events"), schemaUrl);
        table.getSd().setCols(List.of(new FieldSchema("page", "string", null)));
        try (Client client = Client.connect(guard.port())) {
            client.api().create_table(table);
        }
        awaitLine("Dry run: INVALIDATE");
        this.flume = new Flume(table.getSd().getLocation(), "url=" + guard.adminUrl());
    }

    /** Returns what the guard has logged of the roll. */
    List<String> rollAFile() throws IOException {
        send();
        return List.of(awaitLine("Added the partition"), awaitLine("Dry run: REFRESH"));
    }

    void send() throws IOException {
        flume.send(Instant.now(), schemaUrl, "{\"page\": \"/home\"}");
    }

    private String awaitLine(String start) {
        return await().atMost(Duration.ofMinutes(2))
                .until(
                        () -> guard.child()
                                .log()
                                .lines()
                                .filter(line -> line.contains(start))
                                .findFirst(),
                        Optional::isPresent)
                .map(line -> line.substring(line.indexOf(start)))
                .orElseThrow();
    }

    @Override
    public void close() throws IOException {
        flume.close();
    }
}
