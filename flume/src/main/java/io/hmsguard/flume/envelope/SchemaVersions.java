package io.hmsguard.flume.envelope;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaParseException;

/**
 * Every version of a schema that this agent has read, so that an event in a channel is written with the very schema
 * that it was checked against. It is static, since Flume lets an interceptor and a sink share nothing else.
 */
final class SchemaVersions {
    private static final Map<String, Schema> BY_URL_AND_VERSION = new ConcurrentHashMap<>();

    private SchemaVersions() {}

    static void remember(NamedSchema schema) {
        BY_URL_AND_VERSION.putIfAbsent(key(schema.url, schema.version), schema.avro);
    }

    /** An event from before a restart, or from another agent, needs the file to hold that version still. */
    static Schema find(String url, String version) throws IOException {
        Schema schema = BY_URL_AND_VERSION.get(key(url, version));
        if (schema == null) {
            schema = read(url);
            if (!version.endsWith(NamedSchema.suffixOf(schema))) {
                throw new IOException(url + " was overwritten, and events of version " + version
                        + " wait in the channel. Put its earlier text back, and give the new schema another name");
            }
            BY_URL_AND_VERSION.put(key(url, version), schema);
        }
        return schema;
    }

    private static Schema read(String url) throws IOException {
        int nameStart = url.lastIndexOf('/') + 1;
        try (InputStream in = SchemaFiles.at(url.substring(0, nameStart)).open(url.substring(nameStart))) {
            if (in == null) {
                throw new IOException(url + " was deleted, and its events wait in the channel. Put it back");
            }
            return new Schema.Parser().parse(in);
        } catch (SchemaParseException e) {
            throw new IOException(url + " is not an Avro schema any more. Put its earlier text back", e);
        }
    }

    private static String key(String url, String version) {
        return url + " " + version;
    }
}
