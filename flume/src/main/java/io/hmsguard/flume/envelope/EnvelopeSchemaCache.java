package io.hmsguard.flume.envelope;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.flume.ChannelException;

/**
 * Finds schemas by name, and caches each for a few seconds. A missing schema is never cached, so a schema can be used
 * the moment it is published.
 */
final class EnvelopeSchemaCache {
    private static final Duration RECHECK = Duration.ofSeconds(5);
    private static final int MAX_FILE_BYTES = 4 << 20;
    private static final Pattern NAME =
            Pattern.compile("([A-Z0-9][A-Z0-9._-]{0,99}?)(\\.avsc)?", Pattern.CASE_INSENSITIVE);

    private final SchemaFiles files;
    private final Clock clock;
    private final Consumer<String> warnings;
    private final Map<String, Found> byFileName = new ConcurrentHashMap<>();

    EnvelopeSchemaCache(SchemaFiles files, Clock clock, Consumer<String> warnings) {
        this.files = files;
        this.clock = clock;
        this.warnings = warnings;
    }

    /** While the folder cannot be read this throws {@link ChannelException}, which sources take as "try again". */
    NamedSchema find(String name) throws Rejection {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            throw Rejection.badSchema("a schema's name is up to 100 letters, digits, dots, dashes and underscores,"
                    + " and starts with a letter or digit, unlike \"" + name + "\"");
        }
        String fileName = parts.group(2) == null ? name + ".avsc" : name;
        Instant now = clock.instant();
        Found earlier = byFileName.get(fileName);
        if (earlier != null && Duration.between(earlier.time, now).abs().compareTo(RECHECK) < 0) {
            return earlier.schema;
        }
        String url = files.folderUrl() + fileName;
        NamedSchema schema = new NamedSchema(parts.group(1), url, parse(read(fileName), url));
        if (earlier != null && !earlier.schema.version.equals(schema.version)) {
            warnings.accept(url + " was overwritten. Messages of version " + earlier.schema.version
                    + " are now checked against the new text. Give each schema a new name instead.");
        }
        SchemaVersions.remember(schema);
        byFileName.put(fileName, new Found(schema, now));
        return schema;
    }

    private byte[] read(String fileName) throws Rejection {
        String url = files.folderUrl() + fileName;
        try (InputStream in = files.open(fileName)) {
            if (in == null && !files.folderExists()) {
                // A mistyped schemaURL or a lost mount is no fault of the message.
                throw new IOException("the folder does not exist: create it, or correct schemaURL");
            } else if (in == null) {
                throw Rejection.badSchema(url + " does not exist: publish it, then send the message again");
            }
            byte[] text = IOUtils.toByteArray(new BoundedInputStream(in, MAX_FILE_BYTES + 1L));
            if (text.length > MAX_FILE_BYTES) {
                throw Rejection.badSchema(url + " has more than " + MAX_FILE_BYTES + " bytes");
            }
            return text;
        } catch (IOException e) {
            throw new ChannelException("Cannot read " + url + ", so the batch will be tried again: " + e, e);
        }
    }

    /** Uses the serializer's own parser and defaults, so that what passes here passes there. */
    private static Schema parse(byte[] text, String url) throws Rejection {
        try {
            JsonBounds.check(text, url);
            return new Schema.Parser().parse(new ByteArrayInputStream(text));
        } catch (IOException | RuntimeException e) {
            throw Rejection.badSchema(url + " is not an Avro schema: " + JsonBounds.explain(e));
        }
    }

    private static final class Found {
        private final NamedSchema schema;
        private final Instant time;

        Found(NamedSchema schema, Instant time) {
            this.schema = schema;
            this.time = time;
        }
    }
}
