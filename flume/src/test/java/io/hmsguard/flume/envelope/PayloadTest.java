package io.hmsguard.flume.envelope;

import static io.hmsguard.flume.envelope.Samples.ID;
import static io.hmsguard.flume.envelope.Samples.V1;
import static io.hmsguard.flume.envelope.Samples.V2;
import static io.hmsguard.flume.envelope.Samples.container;
import static io.hmsguard.flume.envelope.Samples.datum;
import static io.hmsguard.flume.envelope.Samples.encode;
import static io.hmsguard.flume.envelope.Samples.raw;
import static io.hmsguard.flume.envelope.Samples.record;
import static io.hmsguard.flume.envelope.Samples.repeat;
import static io.hmsguard.flume.envelope.Samples.schema;
import static io.hmsguard.flume.envelope.Samples.value;
import static java.util.Collections.emptyList;
import static java.util.Collections.nCopies;
import static java.util.Collections.singletonList;
import static org.apache.avro.file.DataFileConstants.MAGIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;
import org.apache.commons.codec.binary.Hex;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PayloadTest {
    private static final MessageLimits LIMITS = new MessageLimits(100, 100_000, 10_000);
    private static final byte[] MARKER = new byte[16];
    private static final Schema EVERY_TYPE = record(
            ID,
            "{'name':'a','type':'null'},{'name':'b','type':'boolean'},{'name':'c','type':'int'}",
            "{'name':'d','type':'float'},{'name':'e','type':'double'},{'name':'f','type':'bytes'}",
            "{'name':'g','type':{'type':'fixed','name':'F','size':3}}",
            "{'name':'h','type':{'type':'enum','name':'E','symbols':['X','Y']}}",
            "{'name':'i','type':{'type':'array','items':['null','string']}}",
            "{'name':'j','type':{'type':'map','values':'long'}},{'name':'next','type':['null','Event']}");

    private static List<byte[]> records(byte[] data, Schema named) throws Rejection {
        return Payload.records(data, named, LIMITS);
    }

    private static void assertRejected(byte[] data, Schema named, String status, String reason) {
        assertThatExceptionOfType(Rejection.class)
                .isThrownBy(() -> records(data, named))
                .withMessageContaining(reason)
                .extracting(Rejection::status)
                .isEqualTo(status);
    }

    private static Object decodeWhole(Schema schema, byte[] datum) throws IOException {
        BinaryDecoder in = DecoderFactory.get().binaryDecoder(datum, null);
        Object value = new GenericDatumReader<>(schema).read(null, in);
        assertThat(in.isEnd()).isTrue();
        return value;
    }

    private static byte[] header(String schema, String codec) throws IOException {
        return raw(MAGIC, 2, "avro.schema", Samples.json(schema), "avro.codec", codec, 0, MARKER);
    }

    @Test
    void whatAvroWritesPassesUnchanged() throws Exception {
        for (Object value : new RandomData(EVERY_TYPE, 200, 1L)) {
            ByteArrayOutputStream sizedBlocks = new ByteArrayOutputStream();
            Encoder encoder = new EncoderFactory().configureBlockSize(64).blockingBinaryEncoder(sizedBlocks, null);
            new GenericDatumWriter<>(EVERY_TYPE).write(value, encoder);
            encoder.flush();
            for (byte[] datum : Arrays.asList(encode(EVERY_TYPE, value), sizedBlocks.toByteArray())) {
                assertThat(records(datum, EVERY_TYPE)).containsExactly(datum);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"datum", "null", "deflate", "snappy", "bzip2", "xz", "zstandard"})
    void damagedBytesAreRejectedOrAvroReadsThemWhole(String form) throws Exception {
        Object value = new RandomData(EVERY_TYPE, 1, 2L).iterator().next();
        byte[] sound =
                form.equals("datum") ? encode(EVERY_TYPE, value) : container(EVERY_TYPE, form, singletonList(value));
        Random random = new Random(3);
        int rejected = 0;
        for (int i = 0; i < 300; i++) {
            byte[] damaged = sound.clone();
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            try {
                for (byte[] record : records(damaged, EVERY_TYPE)) {
                    decodeWhole(EVERY_TYPE, record);
                }
            } catch (Rejection e) {
                rejected++;
            }
        }
        // Without a checksum, some damage only changes a value.
        assertThat(rejected).isBetween(1, form.matches("snappy|bzip2|xz") ? 300 : 299);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "'long'                                     | 0200                 | 1 of its 2 bytes are left over",
                "'long'                                     | 80                   | ends early",
                "'long'                                     | ffffffffffffffffff02 | does not fit in 64 bits",
                "'int'                                      | ffffffff1f           | does not fit in 32 bits",
                "'boolean'                                  | 02                   | a boolean has 2 choices",
                "'string'                                   | feffffff0f           | needing 2147483647 bytes",
                "'string'                                   | 02ff                 | not UTF-8",
                "'bytes'                                    | 01                   | negative",
                "['null','int']                             | 04                   | a union has 2 choices",
                "{'type':'enum','name':'E','symbols':['X']} | 01                   | an enum has 1 choices",
                "{'type':'array','items':'int'}             | feffffff0f00         | ends early",
                "{'type':'array','items':'int'}             | 01040000             | claims 2 bytes and has 1",
            })
    void aWrongDatumIsRejected(String schema, String hex, String reason) throws Exception {
        assertRejected(Hex.decodeHex(hex), schema(schema), "bad-payload", reason);
    }

    @Test
    void aDatumOfTheOtherVersionIsRejected() throws Exception {
        assertRejected(datum(V1, "{'id':1}"), V2, "bad-payload", "near the field \"note\"");
        assertRejected(datum(V2, "{'id':1,'note':null}"), V1, "bad-payload", "left over");
    }

    @Test
    void aDatumMayStartLikeAContainer() throws Exception {
        assertThat(records(MAGIC, schema("{'type':'fixed','name':'F','size':4}")))
                .containsExactly(MAGIC);
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "deflate", "snappy", "bzip2", "xz", "zstandard"})
    void aContainerBecomesItsRecords(String codec) throws Exception {
        List<Object> values = new ArrayList<>();
        List<byte[]> expected = new ArrayList<>();
        for (Object value : new RandomData(EVERY_TYPE, 20, 4L)) {
            values.add(value);
            expected.add(encode(EVERY_TYPE, value));
        }
        assertThat(records(container(EVERY_TYPE, codec, values), EVERY_TYPE)).containsExactlyElementsOf(expected);
        assertThat(records(container(EVERY_TYPE, codec, emptyList()), EVERY_TYPE))
                .isEmpty();
    }

    @Test
    void aContainerIsRewrittenInTheNamedSchema() throws Exception {
        Schema written = record("{'name':'tag','type':'string'}", "{'name':'id','type':'int'}");
        Schema named = record(ID, "{'name':'label','aliases':['tag'],'type':['null','string']}", Samples.NOTE);
        byte[] data = container(
                written,
                "null",
                Arrays.asList(value(written, "{'tag':'a','id':1}"), value(written, "{'tag':'b','id':2}")));

        assertThat(records(data, named))
                .containsExactly(
                        datum(named, "{'id':1,'label':{'string':'a'},'note':null}"),
                        datum(named, "{'id':2,'label':{'string':'b'},'note':null}"));
    }

    @Test
    void aRecursiveSchemaIsRewrittenToo() throws Exception {
        String next = "{'name':'next','type':['null','Event']}";
        Schema written = record(next);
        Schema named = record(next, Samples.NOTE);
        byte[] data = container(written, "null", singletonList(value(written, "{'next':{'Event':{'next':null}}}")));

        assertThat(records(data, named))
                .containsExactly(datum(named, "{'next':{'Event':{'next':null,'note':null}},'note':null}"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "'string' | 'long' | do not fit the named schema",
                "{'type':'long','logicalType':'timestamp-micros'} | ['null',{'type':'long','logicalType':'timestamp-millis'}] | would be read as",
                "{'type':'bytes','logicalType':'decimal','precision':9,'scale':2} | {'type':'bytes','logicalType':'decimal','precision':9} | would be read as",
                "{'type':'bytes','logicalType':'decimal','precision':9} | 'bytes' | would be read as",
                "{'type':'enum','name':'E','symbols':['SALE','REFUND']} | {'type':'enum','name':'E','symbols':['SALE','OTHER'],'default':'OTHER'} | REFUND would be read as OTHER",
                "{'type':'array','items':['null',{'type':'record','name':'R','fields':[{'name':'x','type':'int'}]}]} | {'type':'array','items':['null',{'type':'record','name':'R','fields':[]}]} | \"x\" would be lost",
                "{'type':'record','name':'R','fields':[]} | {'type':'record','name':'R','fields':[{'name':'x','type':'int'}]} | missing required field x",
            })
    void aContainerThatWouldLoseSomethingIsRejected(String from, String to, String reason) throws Exception {
        Schema written = record("{'name':'f','type':" + from + "}");
        byte[] data = container(written, "null", new RandomData(written, 3, 5L));

        assertRejected(data, record("{'name':'f','type':" + to + "}"), "bad-payload", reason);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "'int' | 'float' | 16777216 | 16777217",
                "'long' | 'float' | -1099511627776 | -1099511627777",
                "'long' | 'double' | 9007199254740992 | 9007199254740993",
                "'long' | ['null','double'] | -9223372036854775808 | 9223372036854775807",
                "{'type':'array','items':'long'} | {'type':'array','items':'double'} | [1,2] | [1,9007199254740993]",
                "{'type':'map','values':['null','int']} | {'type':'map','values':['null','float']} | {'a':null,'b':{'int':3}} | {'a':null,'b':{'int':16777217}}",
            })
    void aWholeNumberBecomesAFloatingPointOneOnlyIfItStaysTheSame(String from, String to, String exact, String rounded)
            throws Exception {
        Schema written = record("{'name':'old','type':" + from + "}");
        Schema named = record(Samples.NOTE, "{'name':'f','aliases':['old'],'type':" + to + "}");

        assertThat(records(container(written, "null", singletonList(value(written, "{'old':" + exact + "}"))), named))
                .hasSize(1);
        assertRejected(
                container(written, "null", singletonList(value(written, "{'old':" + rounded + "}"))),
                named,
                "bad-payload",
                "would be rounded");
    }

    @Test
    void bytesThatAreNotTextBecomeNoString() throws Exception {
        Schema written = record("{'name':'f','type':'bytes'}");
        Schema named = record("{'name':'f','type':{'type':'string','avro.java.string':'String'}}");
        Object notText = value(written, "{'f':'\\u00ff'}");

        assertRejected(container(written, "null", singletonList(notText)), named, "bad-payload", "not UTF-8");
    }

    @Test
    void aContainerCutShortAnywhereInABlockIsRejected() throws Exception {
        byte[] whole = container(V2, "deflate", new RandomData(V2, 3, 6L));
        for (int length = container(V2, "deflate", emptyList()).length + 1; length < whole.length; length++) {
            assertRejected(Arrays.copyOf(whole, length), V2, "bad-payload", "the container is damaged");
        }
    }

    @Test
    void aContainerThatLiesIsRejected() throws Exception {
        byte[] header = header(V1.toString(), "null");
        assertRejected(raw(MAGIC, 1, Integer.MAX_VALUE), V1, "bad-payload", "ends early");
        assertRejected(raw(MAGIC, 0, MARKER), V1, "bad-payload", "its schema is missing");
        assertRejected(raw(header, 1, Integer.MAX_VALUE), V1, "bad-payload", "ends early");
        assertRejected(raw(header, -1, 0, MARKER), V1, "bad-payload", "negative number of records");
        assertRejected(raw(header, 1, 2, 7, 7, MARKER), V1, "bad-payload", "left over");
        assertRejected(raw(header, 2, 1, 7, MARKER), V1, "bad-payload", "ends early");
        assertRejected(raw(header, 1, 1, 7, 7, MARKER), V1, "bad-payload", "marker");
        assertRejected(header(V1.toString(), "lzo"), V1, "bad-payload", "one of [null, deflate, snappy");
        byte[] twoGigabytes = Hex.decodeHex("ffffffff07" + "00000000");
        assertRejected(raw(header(V1.toString(), "snappy"), 1, 9, twoGigabytes, MARKER), V1, "over-limit", "maxBytes");
    }

    @Test
    void recordsAndBlocksAreLimited() throws Exception {
        assertThat(records(container(V2, "null", new RandomData(V2, 100, 7L)), V2))
                .hasSize(100);
        assertRejected(container(V2, "null", new RandomData(V2, 101, 7L)), V2, "over-limit", "maxRecords");
        byte[] emptyBlocks = new byte[101 * raw(0, 0, MARKER).length];
        assertRejected(raw(header(V1.toString(), "null"), emptyBlocks), V1, "over-limit", "empty blocks");
    }

    @ParameterizedTest
    @ValueSource(strings = {"deflate", "snappy", "bzip2", "xz", "zstandard"})
    void unpackingStopsAtTheLimitInOneBlockOrOverSeveral(String codec) throws Exception {
        Schema text = schema("'string'");
        assertRejected(container(text, codec, nCopies(1, repeat('a', 200_000))), text, "over-limit", "maxBytes");
        assertRejected(container(text, codec, nCopies(2, repeat('a', 60_000))), text, "over-limit", "maxBytes");
    }

    @Test
    void valuesThatTakeNoBytesAreLimited() throws Exception {
        assertRejected(raw(Integer.MAX_VALUE, 0), schema("{'type':'array','items':'null'}"), "over-limit", "maxValues");
    }

    @Test
    void whatDefaultsAddIsLimited() throws Exception {
        Schema written = schema("{'type':'array','items':{'type':'record','name':'Event','fields':[]}}");
        Schema padded = record("{'name':'pad','type':'string','default':'" + repeat('a', 1000) + "'}");
        byte[] header = header(written.toString(), "null");

        assertRejected(
                raw(header, 1, 3, 6000, 0, MARKER),
                Schema.createArray(record(Samples.NOTE)),
                "over-limit",
                "maxValues");
        assertRejected(raw(header, 1, 3, 4000, 0, MARKER), Schema.createArray(padded), "over-limit", "maxBytes");
    }

    @Test
    void nestingIsLimited() throws Exception {
        byte[] chain = new byte[50_000];
        Arrays.fill(chain, (byte) 2);
        assertRejected(chain, record("{'name':'next','type':['null','Event']}"), "over-limit", "nested");
        assertRejected(header(repeat('[', 50_000), "null"), V1, "over-limit", "nested");
    }
}
