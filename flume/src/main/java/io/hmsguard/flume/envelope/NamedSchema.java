package io.hmsguard.flume.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;

/** A schema from the schema folder, with its name and version. */
final class NamedSchema {
    final String url;
    final Schema avro;

    /** The version has a fingerprint, so that an overwritten schema does not continue the earlier one's files. */
    final String version;

    NamedSchema(String name, String url, Schema avro) {
        this.url = url;
        this.avro = avro;
        this.version = name + suffixOf(avro);
    }

    /** Returns the end of that schema's version, which is the same under any name. */
    static String suffixOf(Schema avro) {
        long fingerprint = SchemaNormalization.fingerprint64(avro.toString().getBytes(UTF_8));
        return String.format(Locale.ROOT, "-%08x", (int) fingerprint);
    }
}
