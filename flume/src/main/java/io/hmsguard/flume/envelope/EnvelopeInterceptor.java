package io.hmsguard.flume.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.event.EventBuilder;
import org.apache.flume.interceptor.Interceptor;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Unwraps Avro from JSON envelopes. Each message ends in one of three ways:
 *
 * <ul>
 *   <li>It is sound, and becomes one event for each record, with the status {@code ok}.
 *   <li>It is not, and stays one event with its own body, another status and the reason.
 *   <li>Its schema cannot be read just now. The whole batch fails, and the source offers it again.
 * </ul>
 *
 * <p>Flume's Kafka source offers the very same list and events again, also after a full channel, so neither is ever
 * changed here. An {@link Error} would end that source's thread for good, so every size and depth is checked before
 * anything is allocated or entered. Sources may call from several threads at once.
 */
public final class EnvelopeInterceptor implements Interceptor {
    private static final String STATUS = "envelopeStatus";
    private static final String ERROR = "envelopeError";
    static final String SCHEMA_URL = "flume.avro.schema.url";
    static final String SCHEMA_VERSION = "schemaVersion";

    /** The limit counts UTF-8 bytes. HDFS allows a name 255 bytes, and the sink adds to it. */
    private static final int MAX_PATH_ATTRIBUTE_BYTES = 128;

    private final EnvelopeSettings settings;
    private final EnvelopeSchemaCache schemas;
    private final RejectionLog rejections;

    EnvelopeInterceptor(EnvelopeSettings settings, Clock clock, Consumer<String> warnings) {
        this.settings = settings;
        this.schemas = new EnvelopeSchemaCache(settings.schemaFiles, clock, warnings);
        this.rejections = new RejectionLog(clock, warnings);
    }

    @Override
    public void initialize() {
        // The file system is left alone until the first message: by then the sinks have logged in to Kerberos.
    }

    @Override
    public List<Event> intercept(List<Event> messages) {
        List<Event> events = new ArrayList<>(messages.size());
        for (Event message : messages) {
            try {
                events.addAll(unwrap(message));
            } catch (Rejection rejection) {
                events.add(deadLetter(message, rejection));
            }
        }
        return events;
    }

    @Override
    public @Nullable Event intercept(Event message) {
        try {
            List<Event> events = unwrap(message);
            if (events.size() > 1) {
                throw Rejection.overLimit("the container has " + events.size()
                        + " records, but this source passes on one event at a time: use a source that takes batches");
            }
            return events.isEmpty() ? null : events.get(0);
        } catch (Rejection rejection) {
            return deadLetter(message, rejection);
        }
    }

    private List<Event> unwrap(Event message) throws Rejection {
        settings.limits.checkBytes(message.getBody().length, "the message");
        Envelope envelope = Envelope.parse(message.getBody());
        Map<String, String> headers = new HashMap<>(message.getHeaders());
        headers.remove(ERROR);
        envelope.attributes().forEach((key, value) -> headers.put(settings.prefix + key, PathText.escape(value)));
        for (String key : settings.pathAttributes) {
            checkFitsPath(key, envelope.attribute(key, "the sink's path needs"));
        }
        NamedSchema schema = schemas.find(envelope.attribute(settings.schemaAttribute, "names the schema"));
        headers.putAll(envelope.headers());
        headers.put(SCHEMA_URL, schema.url);
        headers.put(SCHEMA_VERSION, schema.version);
        headers.put(STATUS, "ok");

        List<Event> events = new ArrayList<>();
        for (byte[] record : Payload.records(envelope.data(), schema.avro, settings.limits)) {
            events.add(EventBuilder.withBody(record, headers));
        }
        return events;
    }

    private static void checkFitsPath(String key, String value) throws Rejection {
        if (PathText.escape(value).getBytes(UTF_8).length > MAX_PATH_ATTRIBUTE_BYTES) {
            throw Rejection.overLimit("the attribute \"" + key + "\" is too long for the sink's path: keep it within "
                    + MAX_PATH_ATTRIBUTE_BYTES + " bytes");
        }
    }

    private Event deadLetter(Event message, Rejection rejection) {
        Map<String, String> headers = new HashMap<>(message.getHeaders());
        headers.remove(SCHEMA_URL);
        headers.remove(SCHEMA_VERSION);
        headers.put(STATUS, rejection.status());
        headers.put(ERROR, rejection.reason());
        rejections.record(rejection);
        return EventBuilder.withBody(message.getBody(), headers);
    }

    @Override
    public void close() {
        // Hadoop's file system object is shared with the sinks, so it stays open.
    }

    /** The class that a Flume configuration names as the interceptor's {@code type}. */
    public static final class Builder implements Interceptor.Builder {
        private Context context = new Context();

        @Override
        public void configure(Context context) {
            this.context = context;
        }

        @Override
        public Interceptor build() {
            return new EnvelopeInterceptor(
                    new EnvelopeSettings(context),
                    Clock.systemUTC(),
                    LoggerFactory.getLogger(EnvelopeInterceptor.class)::warn);
        }
    }
}
