package io.hmsguard.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;

/**
 * The mark by which an inlined schema is known when a client writes it back. It is inside the JSON, because {@code
 * CREATE TABLE LIKE} drops a separate parameter. It holds two hashes of the rest: one that ignores spacing and the
 * order of keys, and one of the text with its backslashes consumed, which is what Spark's {@code SHOW CREATE TABLE}
 * gives when it is replayed. Stored DDL scripts hold marks, so this format must never change.
 */
public final class InlineMark {
    static final String KEY = "hms-guard.inlined";

    private static final String MEMBER =
            "\"" + Pattern.quote(KEY) + "\"\\s*:\\s*\"([0-9a-f]{0,64}+)-?([0-9a-f]{0,64}+)\"";
    private static final Pattern MARK = Pattern.compile(MEMBER);
    private static final Pattern WITH_COMMA_AFTER = Pattern.compile(MEMBER + "\\s*,");
    private static final Pattern WITH_COMMA_BEFORE = Pattern.compile(",\\s*" + MEMBER);

    private InlineMark() {}

    static String mark(ObjectNode schema) {
        String json = schema.toString();
        String hashes = SchemaJson.digest(schema) + "-" + SchemaJson.digest(StringEscapeUtils.unescapeJson(json));
        return "{\"" + KEY + "\":\"" + hashes + "\"," + json.substring(1);
    }

    /** Data files keep the schema that they were written with, so a mark can find its way into a schema file. */
    static ObjectNode unmarked(ObjectNode schema) {
        schema.remove(KEY);
        return schema;
    }

    public static boolean isIn(String literal) {
        return MARK.matcher(literal).find();
    }

    /** Returns whether the literal is still what the guard inlined. */
    static boolean isIntactIn(String literal) {
        Matcher mark = MARK.matcher(literal);
        if (!mark.find()) {
            return false;
        }
        String rest = removeFrom(literal);
        try {
            return SchemaJson.digest(rest).equals(mark.group(2))
                    || SchemaJson.digest(SchemaJson.parse(rest.getBytes(UTF_8))).equals(mark.group(1));
        } catch (InvalidSchemaException edited) {
            return false;
        }
    }

    /** Removes the mark and leaves every other character as it is, even in broken JSON. */
    static String removeFrom(String literal) {
        return WITH_COMMA_BEFORE
                .matcher(WITH_COMMA_AFTER.matcher(literal).replaceAll(""))
                .replaceAll("");
    }
}
