package io.hmsguard.freshness;

import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.hmsguard.sandbox.EnvelopeFlume;
import io.hmsguard.sandbox.EnvelopeFlume.Site;
import io.hmsguard.sandbox.Flume;
import io.hmsguard.sandbox.Hdfs;
import io.hmsguard.sandbox.Kafka;
import io.hmsguard.sandbox.Kdc;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.SiteFile;
import io.hmsguard.testing.Forwarder;
import io.hmsguard.testing.SharedHdfs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.Utf8;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.RemoteIterator;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Kafka, Flume and HDFS, on the configuration that ships. Flume delivers at least once, hence the sets. */
@Tag("engines")
class EnvelopesIT {
    private static final Schema FIRST = new Schema.Parser().parse(V1);
    private static final Schema SECOND = new Schema.Parser().parse(V2);
    private static final String SEVEN = "2026-01-01T07:59:59.999999999Z";
    private static final String EIGHT = "2026-01-01T10:00:00+02:00";

    private record Row(String hour, int version, String json) {}

    private static Kafka kafka;

    private final String root = SharedHdfs.newFolder();
    private final String topic = root.substring(1);
    private final List<byte[]> messages = new ArrayList<>();
    private final Set<Row> goodRows = new HashSet<>();
    private final Map<String, String> statusOfBadMessage = new HashMap<>();

    @BeforeAll
    static void startKafka() throws IOException {
        kafka = new Kafka();
    }

    @AfterAll
    static void stopKafka() throws IOException {
        kafka.close();
    }

    @BeforeEach
    void publishSchemas() throws IOException {
        SharedHdfs.write(root + "/schemas/clicks/1.avsc", V1);
        SharedHdfs.write(root + "/schemas/clicks/2.avsc", V2);
    }

    @Test
    void everyGoodRecordIsInAReadableFileAndEveryBadMessageIsADeadLetter() throws Exception {
        SharedHdfs.write(root + "/schemas/clicks/3.avsc", "{\"type\": \"record\"");
        SharedHdfs.write(root + "/schemas/outside.avsc", V1);
        // More than a whole batch of full containers, which must fit the channel's transaction.
        for (int i = 1; i <= 52; i++) {
            addContainer(FIRST, 1, "deflate", i * 1000L, 1000);
        }
        List<String> codecs = List.of("null", "deflate", "snappy", "bzip2");
        for (int i = 0; i < 20; i++) {
            addDatum(1, i);
            addBad("bad-envelope", "not JSON " + i);
            addDatum(2, i);
            addBad("bad-payload", envelope("1", SEVEN, datum(record(SECOND, i, "for 2"))));
            addContainer(i < 10 ? FIRST : SECOND, 2, codecs.get(i % codecs.size()), 100 + i * 10L, 10);
            addBad("bad-schema", envelope("4", SEVEN, datum(record(FIRST, i, null))));
        }
        byte[] sound = datum(record(FIRST, 999, null));
        addBad("bad-envelope", "");
        addBad("bad-envelope", envelope("1", "yesterday", sound));
        addBad("bad-schema", envelope("3", SEVEN, sound));
        addBad("bad-schema", envelope("../outside", SEVEN, sound));
        addBad("bad-payload", envelope("2", SEVEN, sound));
        addBad("over-limit", envelope("1", SEVEN, container(FIRST, "null", 0, 1001)));
        addBad("over-limit", "[".repeat(100_000));
        addDatum(1, 998);
        kafka.send(topic, messages);

        List<String> rolls = new CopyOnWriteArrayList<>();
        HttpServer guard = HttpServer.create(Loopback.address(0), 0);
        guard.createContext("/api/v1/rolls", exchange -> {
            rolls.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(200, -1);
        });
        guard.start();
        String notifier = "-javaagent:" + Flume.notifierJar() + "=url=http://127.0.0.1:"
                + guard.getAddress().getPort();
        Site site = new Site("hdfs://prod" + root, SharedHdfs.get().confDir(), List.of(notifier), "");
        try (EnvelopeFlume flume = new EnvelopeFlume(kafka, topic, site)) {
            assertAllDelivered(flume);
            waitUntil(flume, () -> rolls.toString().contains("day=2026-01-01/hour=08/sandbox-v2-"));
        } finally {
            guard.stop(0);
        }
    }

    @Test
    void whileHdfsIsDownMessagesWaitAndNoneBecomesADeadLetter(@TempDir Path hadoopConf) throws Exception {
        // The bad one and the good ones share the batch that is tried again.
        addBad("bad-envelope", "not JSON");
        addDatum(1, 1);
        addContainer(SECOND, 2, "deflate", 10, 5);
        kafka.send(topic, messages);

        AtomicBoolean up = new AtomicBoolean();
        int nameNode = URI.create(SharedHdfs.get().url("/")).getPort();
        try (LoopbackServer clientAcceptor = new LoopbackServer(client -> {
            if (up.get()) {
                new Forwarder(nameNode).serve(client);
            }
        })) {
            String hdfs = "hdfs://127.0.0.1:" + clientAcceptor.port();
            SiteFile.write(hadoopConf.resolve("core-site.xml"), Map.of("fs.defaultFS", hdfs, "dfs.replication", "1"));
            try (EnvelopeFlume flume =
                    new EnvelopeFlume(kafka, topic, new Site(hdfs + root, hadoopConf, List.of(), ""))) {
                waitUntil(flume, () -> flume.log().contains("1.avsc, so the batch will be tried again"));
                up.set(true);

                assertAllDelivered(flume);
            }
        }
    }

    @Test
    void onAKerberisedHdfsSchemasAreReadWithTheSinksLogin() throws Exception {
        addDatum(1, 1);
        kafka.send(topic, messages);
        try (Kdc kdc = new Kdc();
                Hdfs hdfs = Hdfs.kerberised(kdc)) {
            hdfs.write("/schemas/clicks/1.avsc", V1);
            String principal = "flume/localhost" + Kdc.REALM;
            String login = """
                    a1.sinks.table.hdfs.kerberosPrincipal = %1$s
                    a1.sinks.table.hdfs.kerberosKeytab = %2$s
                    a1.sinks.deadLetters.hdfs.kerberosPrincipal = %1$s
                    a1.sinks.deadLetters.hdfs.kerberosKeytab = %2$s
                    """.formatted(principal, kdc.keytab("flume/localhost"));
            Site site = new Site("hdfs://prod", hdfs.confDir(), List.of(kdc.javaOption()), login);
            try (EnvelopeFlume flume = new EnvelopeFlume(kafka, topic, site)) {
                waitUntil(
                        flume,
                        () -> hdfs.operations().stream()
                                .anyMatch(it -> it.command().equals("rename")
                                        && it.path().startsWith("/data/clicks/")));

                assertThat(hdfs.openersOf("/schemas/clicks/1.avsc"))
                        .as("only the interceptor reads the file, and the serializer uses that copy")
                        .containsExactly(principal);
            }
        }
    }

    private void assertAllDelivered(EnvelopeFlume flume) throws IOException {
        waitUntil(flume, () -> deadLetters().size() >= statusOfBadMessage.size() && rows().size() >= goodRows.size());
        assertThat(deadLetters()).isEqualTo(statusOfBadMessage);
        assertThat(rows()).isEqualTo(goodRows);
    }

    private static void waitUntil(EnvelopeFlume flume, Callable<Boolean> condition) {
        try {
            await().pollInterval(Duration.ofMillis(500))
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .atMost(Duration.ofMinutes(3))
                    .until(condition);
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(flume.log(), e);
        }
    }

    private Set<Row> rows() throws IOException {
        Set<Row> rows = new HashSet<>();
        readRolledFiles("/data", (path, record) -> {
            int version = record.getSchema().equals(FIRST) ? 1 : 2;
            String hour = path.contains("/clicks/day=2026-01-01/hour=") && path.contains("/sandbox-v" + version + "-")
                    ? path.substring(path.lastIndexOf('=') + 1, path.lastIndexOf('/'))
                    : "misplaced: " + path;
            rows.add(new Row(hour, version, record.toString()));
        });
        return rows;
    }

    private Map<String, String> deadLetters() throws IOException {
        Map<String, String> statuses = new HashMap<>();
        readRolledFiles("/dead-letters", (path, letter) -> {
            Map<?, ?> headers = (Map<?, ?>) letter.get("headers");
            assertThat(headers.keySet())
                    .map(Object::toString)
                    .contains("envelopeError", "topic", "partition", "offset");
            statuses.put(
                    UTF_8.decode((ByteBuffer) letter.get("body")).toString(),
                    headers.get(new Utf8("envelopeStatus")).toString());
        });
        return statuses;
    }

    private void readRolledFiles(String folder, BiConsumer<String, GenericRecord> reader) throws IOException {
        FileSystem files = SharedHdfs.files();
        if (!files.exists(SharedHdfs.at(root + folder))) {
            return;
        }
        RemoteIterator<LocatedFileStatus> listing = files.listFiles(SharedHdfs.at(root + folder), true);
        while (listing.hasNext()) {
            org.apache.hadoop.fs.Path file = listing.next().getPath();
            if (!file.getName().startsWith("_")) {
                try (DataFileStream<GenericRecord> records =
                        new DataFileStream<>(files.open(file), new GenericDatumReader<>())) {
                    String path = file.toString();
                    records.forEach(record -> reader.accept(path, record));
                }
            }
        }
    }

    private void addDatum(int version, long id) throws IOException {
        GenericRecord record = record(version == 1 ? FIRST : SECOND, id, "alone");
        messages.add(envelope(Integer.toString(version), SEVEN, datum(record)).getBytes(UTF_8));
        goodRows.add(new Row("07", version, record.toString()));
    }

    private void addContainer(Schema written, int version, String codec, long firstId, int count) throws IOException {
        messages.add(envelope(version + ".avsc", EIGHT, container(written, codec, firstId, count))
                .getBytes(UTF_8));
        for (long id = firstId; id < firstId + count; id++) {
            GenericRecord expected = record(version == 1 ? FIRST : SECOND, id, written.equals(FIRST) ? null : "packed");
            goodRows.add(new Row("08", version, expected.toString()));
        }
    }

    private void addBad(String status, String message) {
        messages.add(message.getBytes(UTF_8));
        statusOfBadMessage.put(message, status);
    }

    private String envelope(String schema, String time, byte[] data) {
        String attributes = messages.size() % 2 == 0
                ? "{\"schema\": \"" + schema + "\"}"
                : "[{\"key\": \"schema\", \"value\": \"" + schema + "\"}]";
        return "{\"messageId\": \"%d\", \"attributes\": %s, \"data\": \"%s\", \"publishTime\": \"%s\"}"
                .formatted(messages.size(), attributes, Base64.getEncoder().encodeToString(data), time);
    }

    private static GenericRecord record(Schema schema, long id, String note) {
        GenericRecordBuilder record = new GenericRecordBuilder(schema).set("id", id);
        return (schema.getField("note") == null ? record : record.set("note", note)).build();
    }

    private static byte[] datum(GenericRecord record) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new GenericDatumWriter<>(record.getSchema())
                .write(record, EncoderFactory.get().directBinaryEncoder(out, null));
        return out.toByteArray();
    }

    private static byte[] container(Schema schema, String codec, long firstId, int count) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (DataFileWriter<GenericRecord> file = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            file.setCodec(CodecFactory.fromString(codec)).create(schema, out);
            for (long id = firstId; id < firstId + count; id++) {
                file.append(record(schema, id, "packed"));
            }
        }
        return out.toByteArray();
    }
}
