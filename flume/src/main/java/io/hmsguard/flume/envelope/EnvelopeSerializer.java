package io.hmsguard.flume.envelope;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.event.EventBuilder;
import org.apache.flume.serialization.EventSerializer;
import org.apache.flume.serialization.EventSerializerFactory;

/**
 * Gives Flume's Avro serializer the schema that the events were checked against. On its own, that serializer rereads
 * the URL for each file, and corrupts the file if the schema has been overwritten meanwhile.
 */
public final class EnvelopeSerializer implements EventSerializer {
    private static final String FLUMES_OWN = "org.apache.flume.sink.hdfs.AvroEventSerializer$Builder";
    private static final String SCHEMA_LITERAL = "flume.avro.schema.literal";

    private final EventSerializer avro;
    private boolean hasSchema;

    private EnvelopeSerializer(EventSerializer avro) {
        this.avro = avro;
    }

    /** Only a file's first event decides its schema. */
    @Override
    public void write(Event event) throws IOException {
        avro.write(hasSchema ? event : withItsSchema(event));
        hasSchema = true;
    }

    private static Event withItsSchema(Event event) throws IOException {
        Map<String, String> headers = event.getHeaders();
        String url = headers.get(EnvelopeInterceptor.SCHEMA_URL);
        String version = headers.get(EnvelopeInterceptor.SCHEMA_VERSION);
        if (url == null || version == null) {
            throw new IOException("An event has not passed the envelope interceptor. Give this sink's channel only"
                    + " those whose envelopeStatus is ok");
        }
        Schema schema = SchemaVersions.find(url, version);
        return EventBuilder.withBody(event.getBody(), Collections.singletonMap(SCHEMA_LITERAL, schema.toString()));
    }

    @Override
    public void afterCreate() throws IOException {
        avro.afterCreate();
    }

    @Override
    public void afterReopen() throws IOException {
        avro.afterReopen();
    }

    @Override
    public void flush() throws IOException {
        avro.flush();
    }

    @Override
    public void beforeClose() throws IOException {
        avro.beforeClose();
    }

    @Override
    public boolean supportsReopen() {
        return avro.supportsReopen();
    }

    /** The class that a Flume configuration names as the sink's {@code serializer}. It takes Flume's parameters. */
    public static final class Builder implements EventSerializer.Builder {
        @Override
        public EventSerializer build(Context context, OutputStream out) {
            return new EnvelopeSerializer(EventSerializerFactory.getInstance(FLUMES_OWN, context, out));
        }
    }
}
