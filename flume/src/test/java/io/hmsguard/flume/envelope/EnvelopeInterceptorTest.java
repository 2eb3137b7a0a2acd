package io.hmsguard.flume.envelope;

import static io.hmsguard.flume.envelope.Samples.V1;
import static io.hmsguard.flume.envelope.Samples.V2;
import static io.hmsguard.flume.envelope.Samples.container;
import static io.hmsguard.flume.envelope.Samples.datum;
import static io.hmsguard.flume.envelope.Samples.json;
import static io.hmsguard.flume.envelope.Samples.repeat;
import static io.hmsguard.flume.envelope.Samples.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.nCopies;
import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.flume.ChannelException;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.conf.ConfigurationException;
import org.apache.flume.event.EventBuilder;
import org.apache.flume.formatter.output.BucketPath;
import org.apache.flume.interceptor.Interceptor;
import org.apache.flume.serialization.EventSerializer;
import org.apache.flume.serialization.EventSerializerFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeInterceptorTest {
    private static final String TIME = "'publishTime':'2026-01-01T07:30:00.123456789Z'";
    private static final String ONE = "'data':'Ag=='";
    private static final String SOUND = withAttributes("{'schema':'1'}");

    private final Context context = new Context();
    private final List<String> warnings = new ArrayList<>();
    private Instant now = Instant.EPOCH;
    private Path folder;
    private Interceptor interceptor;

    @BeforeEach
    void publishSchemas(@TempDir Path parent) throws IOException {
        folder = Files.createDirectory(parent.resolve("my schemas"));
        write("1.avsc", V1.toString());
        write("2.avsc", V2.toString());
        configure("schemaURL", "file://" + folder);
    }

    private void write(String name, String text) throws IOException {
        Files.write(folder.resolve(name), text.getBytes(UTF_8));
    }

    private void configure(String name, String value) {
        context.put(name, value);
        interceptor = new EnvelopeInterceptor(new EnvelopeSettings(context), new TestClock(), warnings::add);
    }

    private static String withAttributes(String attributes) {
        return "{'messageId':'7','attributes':" + attributes + "," + ONE + "," + TIME + "}";
    }

    private static String withData(String schema, byte[] data) {
        return withAttributes("{'schema':'" + schema + "'}")
                .replace("Ag==", Base64.getEncoder().encodeToString(data));
    }

    private static Event message(String text) {
        return EventBuilder.withBody(json(text), UTF_8, singletonMap("timestamp", "5"));
    }

    private Event only(String text) {
        List<Event> events = interceptor.intercept(singletonList(message(text)));
        assertThat(events).hasSize(1);
        return events.get(0);
    }

    private Map<String, String> passed(String text) {
        Map<String, String> headers = only(text).getHeaders();
        assertThat(headers).doesNotContainKey("envelopeError").containsEntry("envelopeStatus", "ok");
        return headers;
    }

    private void assertDeadLetter(String text, String status, String reason) {
        Event letter = only(text);
        assertThat(letter.getBody()).isEqualTo(message(text).getBody());
        assertThat(letter.getHeaders())
                .containsOnlyKeys("timestamp", "envelopeStatus", "envelopeError")
                .containsEntry("timestamp", "5")
                .containsEntry("envelopeStatus", status);
        assertThat(letter.getHeaders().get("envelopeError")).contains(reason).hasSizeLessThan(510);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'schema':'1','site':'athens'}",
                "{'schema':1,'site':'athens'}",
                "[{'key':'schema','value':'1'},{'key':'site','value':'athens'}]"
            })
    void theBodyIsThePayloadAndTheRestAreHeaders(String attributes) throws Exception {
        Event event = only(withAttributes(attributes));

        assertThat(event.getBody()).isEqualTo(datum(V1, "{'id':1}"));
        assertThat(event.getHeaders())
                .containsEntry("argo_schema", "1")
                .containsEntry("argo_site", "athens")
                .containsEntry("messageId", "7")
                .containsEntry("timestamp", "1767252600123")
                .containsEntry("publishTime", "2026-01-01T07:30:00.123456789Z")
                .containsEntry("envelopeStatus", "ok")
                .hasSize(8);
        assertThat(event.getHeaders().get("schemaVersion")).matches("1-[0-9a-f]{8}");
        try (InputStream asTheSinkDoes = URI.create(event.getHeaders().get("flume.avro.schema.url"))
                .toURL()
                .openStream()) {
            assertThat(new Schema.Parser().parse(asTheSinkDoes)).isEqualTo(V1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"2026-01-01T07:30:00Z", "2026-01-01t07:30:00.0009z", "2026-01-01T09:30:00+02:00"})
    void anyFormOfRfc3339IsATime(String time) {
        assertThat(passed(SOUND.replace(TIME, "'publishTime':'" + time + "'")))
                .containsEntry("timestamp", "1767252600000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/v//Aw==", "_v__Aw", "/v//\\r\\nAw==\\n"})
    void anyFormOfBase64IsData(String data) throws Exception {
        assertThat(only(SOUND.replace("Ag==", data)).getBody()).isEqualTo(datum(V1, "{'id':4194303}"));
    }

    @Test
    void anAttributeThatIsANumberKeepsItsDigits() throws Exception {
        write("1.10.avsc", V1.toString());

        assertThat(passed(withAttributes("{'schema':1.10}"))).containsEntry("argo_schema", "1.10");
    }

    @Test
    void byteOrderMarksLineEndsAndUnknownFieldsDoNoHarm() throws Exception {
        write("1.avsc", "\ufeff" + V1.toString(true).replace("\n", "\r\n"));

        passed("\ufeff{'orderingKey':{'a':[]},\r\n" + SOUND.substring(1) + "\r\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "``                                              | not a JSON object",
                "[]                                              | not a JSON object",
                "hello                                           | not JSON",
                "{'data':'Ag=='                                  | not JSON",
                "{$data,$time}{}                                 | Trailing token",
                "{$data,$data,$time}                             | Duplicate field",
                "{$time}                                         | \"data\" is missing",
                "{'data':'A g',$time}                            | not base64",
                "{$data}                                         | \"publishTime\" is missing",
                "{$data,'publishTime':'2026-01-01T07:30:00'}     | must be a time such as",
                "{$data,'publishTime':'0001-01-01T00:00:00Z'}    | after the start of 1970",
                "{$data,'publishTime':'+999999999-01-01T00:00Z'} | before 10000",
                "{$data,$time}                                   | \"schema\", which names the schema, is missing",
                "{$data,$time,'attributes':'x'}                  | must be an object, or a list",
                "{$data,$time,'attributes':['x']}                | each attribute in a list",
                "{$data,$time,'attributes':{'a\\nb':{}}}         | \"a b\" must be a string",
                "{$data,$time,'attributes':[{'key':'a'},{'key':'a'}]} | given twice",
            })
    void aMalformedEnvelopeKeepsItsBody(String text, String reason) {
        assertDeadLetter(text.replace("$data", ONE).replace("$time", TIME), "bad-envelope", reason);
    }

    @Test
    void anEnvelopeIsLimited() {
        String many =
                IntStream.range(0, 101).mapToObj(i -> "'" + i + "':''").collect(Collectors.joining(",", "{", "}"));
        assertDeadLetter(withAttributes(many), "over-limit", "100 attributes");
        assertDeadLetter(withAttributes("{'a':'" + repeat('a', 16_384) + "'}"), "over-limit", "16384 characters");
        assertDeadLetter(SOUND.replace("'7'", "'" + repeat('7', 257) + "'"), "over-limit", "messageId");
        assertDeadLetter(withAttributes(repeat('[', 100_000)), "over-limit", "nested");
        assertDeadLetter(withAttributes(repeat('9', 1_000_000)), "over-limit", "digits");
        configure("maxBytes", "50");
        assertDeadLetter(SOUND, "over-limit", "maxBytes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../outside", "/1", "..", ".refused.4", "1/../1", "..\\\\1", "%31", "file:1", "1#", "1\\n"})
    void aNameCannotLeaveTheFolder(String name) throws Exception {
        write("../outside.avsc", V1.toString());
        write(".refused.4.avsc", V1.toString());

        assertDeadLetter(withAttributes("{'schema':'" + name + "'}"), "bad-schema", "a schema's name is");
    }

    @ParameterizedTest
    @CsvSource({"../../etc, %2E.%2F..%2Fetc", ".., %2E.", "a:b=c, a%3Ab%3Dc", "a\\u0000\\\\, a%00%5C", "100%, 100%25"})
    void anAttributeStaysOneNameInTheSinksPath(String value, String name) {
        Map<String, String> headers = passed(withAttributes("{'schema':'1','site':'" + value + "'}"));

        assertThat(BucketPath.escapeString("/data/%{argo_site}/x", headers)).isEqualTo("/data/" + name + "/x");
    }

    @Test
    void anAttributeOfThePathMustBeThereAndFit() {
        configure("pathAttributes", "schema, site");

        passed(withAttributes("{'schema':'1','site':'" + repeat('a', 128) + "'}"));
        assertDeadLetter(SOUND, "bad-envelope", "\"site\", which the sink's path needs");
        assertDeadLetter(withAttributes("{'schema':'1','site':'" + repeat('/', 43) + "'}"), "over-limit", "128 bytes");
    }

    @Test
    void noAttributeReplacesTheInterceptorsOwnHeaders() {
        configure("schemaAttribute", "type");
        configure("prefix", "flume.");

        Map<String, String> headers = passed(withAttributes("{'type':'1.avsc','avro.schema.url':'elsewhere'}"));

        assertThat(headers).containsEntry("flume.type", "1.avsc");
        assertThat(headers.get("flume.avro.schema.url")).endsWith("/my%20schemas/1.avsc");
    }

    @Test
    void aSchemaWorksAsSoonAsItIsPublished() throws Exception {
        String message = withAttributes("{'schema':'3'}");
        assertDeadLetter(message, "bad-schema", "3.avsc does not exist");
        write("3.avsc", "{}");
        assertDeadLetter(message, "bad-schema", "is not an Avro schema");
        write("3.avsc", V1.toString());
        passed(message);
    }

    @Test
    void anOverwrittenSchemaIsAnotherVersion() throws Exception {
        String before = passed(SOUND).get("schemaVersion");
        write("1.avsc", V2.toString());
        assertThat(passed(SOUND)).containsEntry("schemaVersion", before);
        now = now.plusSeconds(5);

        assertThat(passed(withData("1", datum(V2, "{'id':1,'note':null}"))).get("schemaVersion"))
                .startsWith("1-")
                .isNotEqualTo(before);
        assertThat(warnings).singleElement().asString().contains("1.avsc was overwritten");
    }

    /** As the sink does, with the serializer that the shipped configuration names. Returns the file's records. */
    private static List<String> writtenAndRead(Event event) throws IOException {
        Properties shipped = new Properties();
        try (InputStream in = Files.newInputStream(Paths.get("../deploy/flume/envelopes.conf"))) {
            shipped.load(in);
        }
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        EventSerializer serializer = EventSerializerFactory.getInstance(
                shipped.getProperty("a1.sinks.table.serializer"),
                new Context(singletonMap("compressionCodec", "deflate")),
                file);
        serializer.afterCreate();
        serializer.write(event);
        serializer.write(event);
        serializer.flush();
        List<String> records = new ArrayList<>();
        try (DataFileStream<Object> in =
                new DataFileStream<>(new ByteArrayInputStream(file.toByteArray()), new GenericDatumReader<>())) {
            assertThat(in.getMetaString("avro.codec")).isEqualTo("deflate");
            in.forEach(record -> records.add(record.toString()));
        }
        return records;
    }

    @Test
    void aQueuedEventIsWrittenWithItsOwnSchemaThoughThatIsOverwrittenOrDeleted() throws Exception {
        Event queued = only(SOUND);

        write("1.avsc", V2.toString());
        assertThat(writtenAndRead(queued)).isEqualTo(nCopies(2, json("{'id': 1}")));

        Files.delete(folder.resolve("1.avsc"));
        assertThat(writtenAndRead(queued)).isEqualTo(nCopies(2, json("{'id': 1}")));
    }

    @Test
    void oneFromBeforeARestartWaitsUntilItsSchemaIsBack() throws Exception {
        Event queued = only(SOUND);
        // No interceptor of this JVM has read a schema in the new folder.
        folder = Files.move(folder, folder.resolveSibling("restarted"));
        queued.getHeaders()
                .put("flume.avro.schema.url", folder.resolve("1.avsc").toUri().toString());

        write("1.avsc", V2.toString());
        assertThatExceptionOfType(IOException.class)
                .isThrownBy(() -> writtenAndRead(queued))
                .withMessageContainingAll("1.avsc", "Put its earlier text back");

        write("1.avsc", V1.toString(true));
        assertThat(writtenAndRead(queued)).isEqualTo(nCopies(2, json("{'id': 1}")));
    }

    @Test
    void aLostFolderFailsTheBatchAndLeavesItFitToTryAgain() throws Exception {
        String second = withData("2", datum(V2, "{'id':1,'note':null}"));
        List<String> texts = Arrays.asList(SOUND, "junk", second);
        List<Event> batch = texts.stream().map(EnvelopeInterceptorTest::message).collect(Collectors.toList());
        passed(SOUND);
        Path away = Files.move(folder, folder.resolveSibling("away"));

        assertThatExceptionOfType(ChannelException.class)
                .isThrownBy(() -> interceptor.intercept(batch))
                .withMessageContaining("the folder does not exist");

        assertThat(batch)
                .usingRecursiveFieldByFieldElementComparator()
                .containsExactly(message(SOUND), message("junk"), message(second));
        Files.move(away, folder);
        assertThat(interceptor.intercept(batch))
                .map(event -> event.getHeaders().get("envelopeStatus"))
                .containsExactly("ok", "bad-envelope", "ok");
    }

    @Test
    void aSchemaThatCannotBeReadIsNotCalledMissing() throws Exception {
        Path loop = folder.resolve("3.avsc");
        Files.createSymbolicLink(loop, loop);

        assertThatExceptionOfType(ChannelException.class).isThrownBy(() -> only(withAttributes("{'schema':'3'}")));
    }

    @Test
    void aContainerIsAllItsRecordsOrOneDeadLetter() throws Exception {
        String three = withData("2", container(V1, "deflate", nCopies(3, value(V1, "{'id':1}"))));

        List<Event> events = interceptor.intercept(singletonList(message(three)));

        assertThat(events).map(Event::getBody).containsExactlyElementsOf(nCopies(3, datum(V2, "{'id':1,'note':null}")));
        assertThat(events.get(0).getHeaders())
                .isEqualTo(events.get(2).getHeaders())
                .isNotSameAs(events.get(2).getHeaders());
        configure("maxRecords", "2");
        assertDeadLetter(three, "over-limit", "maxRecords");
    }

    @Test
    void aSourceWithoutBatchesLosesNoRecord() throws Exception {
        Event two = message(withData("1", container(V1, "null", nCopies(2, value(V1, "{'id':1}")))));

        assertThat(interceptor.intercept(message(SOUND)).getBody()).isEqualTo(datum(V1, "{'id':1}"));
        assertThat(interceptor.intercept(two).getBody()).isEqualTo(two.getBody());
        assertThat(interceptor.intercept(two).getHeaders()).containsEntry("envelopeStatus", "over-limit");
    }

    @Test
    void aReplayedDeadLetterLosesItsError() throws Exception {
        Event letter = only(withAttributes("{'schema':'3'}"));
        write("3.avsc", V1.toString());

        assertThat(interceptor.intercept(letter).getHeaders())
                .containsEntry("envelopeStatus", "ok")
                .doesNotContainKey("envelopeError");
    }

    @Test
    void theLogCountsDeadLettersOnceAMinuteAndQuotesNone() {
        only("secret");
        only("secret");
        now = now.plusSeconds(60);
        only(withAttributes("{'schema':'secret'}"));

        assertThat(warnings).hasSize(2).noneMatch(line -> line.contains("secret"));
        assertThat(warnings.get(1)).endsWith("{bad-envelope=2, bad-schema=1}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/schemas", "s3a://key:secret@bucket/schemas", "file:relative", "file://host/schemas"})
    void everyMistakeInTheParametersIsReportedAtTheStart(String url) {
        context.put("schemaURL", url);
        context.put("maxRecords", "0");
        context.put("maxbytes", "1");
        Interceptor.Builder builder = new EnvelopeInterceptor.Builder();
        builder.configure(context);

        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(builder::build)
                .withMessageContainingAll(
                        "schemaURL must be the URL of a folder",
                        "maxRecords must be a whole number",
                        "maxbytes is not a parameter: use one of maxBytes,")
                .withMessageNotContaining("secret");
    }

    private final class TestClock extends Clock {
        @Override
        public Instant instant() {
            return now;
        }

        @Override
        public ZoneId getZone() {
            return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
            throw new UnsupportedOperationException();
        }
    }
}
