package io.hmsguard.flume.envelope;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;

/** The limits that Flume's Jackson lacks: deep nesting overflows the stack, and a long number takes minutes. */
final class JsonBounds {
    private static final int MAX_NUMBER_LENGTH = 100;

    /** Avro allows comments in a schema. */
    private static final JsonFactory JSON = new JsonFactory().enable(JsonParser.Feature.ALLOW_COMMENTS);

    private JsonBounds() {}

    static void check(byte[] json, String what) throws IOException, Rejection {
        try (JsonParser parser = JSON.createParser(json)) {
            int depth = 0;
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isStructEnd()) {
                    depth--;
                } else if (token.isStructStart() && ++depth > MessageLimits.MAX_DEPTH) {
                    throw Rejection.overLimit(what + " is nested more than " + MessageLimits.MAX_DEPTH + " deep");
                } else if (token.isNumeric() && parser.getTextLength() > MAX_NUMBER_LENGTH) {
                    throw Rejection.overLimit(what + " has a number of more than " + MAX_NUMBER_LENGTH + " digits");
                }
            }
        }
    }

    /** Describes the failure without the excerpt of the source that Jackson appends. */
    static String explain(Exception failure) {
        return failure instanceof JsonProcessingException
                ? ((JsonProcessingException) failure).getOriginalMessage()
                : String.valueOf(failure.getMessage());
    }
}
