package io.hmsguard.flume.envelope;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Avro as Avro's own library writes it. JSON is given with single quotes. */
final class Samples {
    static final String ID = "{'name':'id','type':'long'}";
    static final String NOTE = "{'name':'note','type':['null','string'],'default':null}";
    static final Schema V1 = record(ID);
    static final Schema V2 = record(ID, NOTE);

    private Samples() {}

    static String json(String text) {
        return text.replace('\'', '"');
    }

    static Schema schema(String text) {
        return new Schema.Parser().parse(json(text));
    }

    static Schema record(String... fields) {
        return schema("{'type':'record','name':'Event','fields':[" + String.join(",", fields) + "]}");
    }

    static Object value(Schema schema, String text) throws IOException {
        return new GenericDatumReader<>(schema).read(null, DecoderFactory.get().jsonDecoder(schema, json(text)));
    }

    static byte[] datum(Schema schema, String text) throws IOException {
        return encode(schema, value(schema, text));
    }

    static byte[] encode(Schema schema, Object value) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new GenericDatumWriter<>(schema).write(value, EncoderFactory.get().directBinaryEncoder(out, null));
        return out.toByteArray();
    }

    /** With several blocks, once it has a few values. */
    static byte[] container(Schema schema, String codec, Iterable<?> values) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (DataFileWriter<Object> file = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            file.setSyncInterval(512).setCodec(CodecFactory.fromString(codec)).create(schema, out, new byte[16]);
            for (Object value : values) {
                file.append(value);
            }
        }
        return out.toByteArray();
    }

    /** Avro's encoding of each number and string; byte arrays as they are. */
    static byte[] raw(Object... parts) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Encoder encoder = EncoderFactory.get().directBinaryEncoder(out, null);
        for (Object part : parts) {
            if (part instanceof Number) {
                encoder.writeLong(((Number) part).longValue());
            } else if (part instanceof String) {
                encoder.writeString((String) part);
            } else {
                encoder.writeFixed((byte[]) part);
            }
        }
        return out.toByteArray();
    }

    static String repeat(char c, int count) {
        char[] text = new char[count];
        Arrays.fill(text, c);
        return new String(text);
    }
}
