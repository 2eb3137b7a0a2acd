package io.hmsguard.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Utf8;
import com.google.common.hash.Hashing;
import io.hmsguard.config.PastedCharacters;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A schema's JSON, read as leniently as Avro reads it, but within limits. */
final class SchemaJson {
    static final int MAX_BYTES = 1024 * 1024;
    private static final int MAX_NESTING = 200;

    private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_NESTING)
                            .build())
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private SchemaJson() {}

    /** The bytes may be UTF-8 or UTF-16, with or without a byte-order mark. */
    static ObjectNode parse(byte[] bytes) throws InvalidSchemaException {
        if (bytes.length > MAX_BYTES) {
            throw new InvalidSchemaException("is larger than 1 MB, the guard's limit; is it the right file?");
        }
        try {
            JsonNode tree = MAPPER.readTree(bytes);
            if (tree instanceof ObjectNode object) {
                return object;
            }
            throw new InvalidSchemaException(
                    tree.isMissingNode() ? "is empty" : "is not a record; a table needs {\"type\": \"record\", ...}");
        } catch (StreamConstraintsException e) {
            throw new InvalidSchemaException(
                    String.valueOf(e.getMessage()).contains("nesting")
                            ? "is nested more than " + MAX_NESTING
                                    + " levels deep in its JSON, the guard's limit; flatten it"
                            : "holds a name or number that is too long");
        } catch (JsonProcessingException e) {
            if (!Utf8.isWellFormed(bytes)) {
                throw notUtf8();
            }
            // Jackson's own message would quote the file, which the caller may not be allowed to read.
            JsonLocation place = e.getLocation();
            throw new InvalidSchemaException(
                    place == null
                            ? "is not valid JSON"
                            : "is not valid JSON at line %d, column %d; %s"
                                    .formatted(
                                            place.getLineNr(),
                                            place.getColumnNr(),
                                            PastedCharacters.strayNear(new String(bytes, UTF_8), place.getLineNr())
                                                    .orElse(
                                                            "is it cut off, or is a comma or quote missing or extra?")));
        } catch (IOException e) {
            throw notUtf8();
        }
    }

    private static InvalidSchemaException notUtf8() {
        return new InvalidSchemaException("is not text in UTF-8; save it as UTF-8");
    }

    /** Returns a digest that ignores spacing and the order of keys. */
    static String digest(JsonNode tree) {
        try {
            return digest(MAPPER.writer()
                    .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
                    .writeValueAsString(tree));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String digest(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 24);
    }
}
