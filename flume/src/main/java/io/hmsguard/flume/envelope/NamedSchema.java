package io.hmsguard.flume.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;

/** A schema of the folder. */
final class NamedSchema {
    final String url;
    final Schema avro;

    /** Has a fingerprint, so that an overwritten schema does not continue the files of the one before. */
    final String version;

    NamedSchema(String name, String url, Schema avro) {
        this.url = url;
        this.avro = avro;
        this.version = name + suffixOf(avro);
    }

    /** How the version of that schema ends, under any name. */
    static String suffixOf(Schema avro) {
        long fingerprint = SchemaNormalization.fingerprint64(avro.toString().getBytes(UTF_8));
        return String.format(Locale.ROOT, "-%08x", (int) fingerprint);
    }
}
