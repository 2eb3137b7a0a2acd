package io.hmsguard.flume.envelope;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;

/** A message as the ARGO Messaging API and Pub/Sub write it. Other fields than its four are ignored. */
final class Envelope {
    // Every record of a container gets its own copy of the headers.
    private static final int MAX_ATTRIBUTES = 100;
    private static final int MAX_ATTRIBUTES_LENGTH = 16_384;
    private static final int MAX_ID_LENGTH = 256;

    private static final Instant YEAR_10000 =
            Instant.parse("9999-12-31T23:59:59Z").plusSeconds(1);
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            // Otherwise an attribute of 1.10 would name the schema 1.1.
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .setNodeFactory(JsonNodeFactory.withExactBigDecimals(true));

    private final Map<String, String> attributes = new HashMap<>();
    private final String messageId;
    private final Instant publishTime;
    private final byte[] data;

    private Envelope(JsonNode json) throws Rejection {
        data = decode(requiredText(json, "data"));
        publishTime = time(requiredText(json, "publishTime"));
        messageId = scalar(json.path("messageId"), "\"messageId\"");
        if (messageId.length() > MAX_ID_LENGTH) {
            throw Rejection.overLimit("\"messageId\" has more than " + MAX_ID_LENGTH + " characters");
        }
        readAttributes(json.path("attributes"));
    }

    static Envelope parse(byte[] body) throws Rejection {
        JsonNode json;
        try {
            JsonBounds.check(body, "the message");
            json = JSON.readTree(body);
        } catch (IOException | RuntimeException e) {
            throw Rejection.badEnvelope("the message is not JSON: " + JsonBounds.explain(e));
        }
        if (json == null || !json.isObject()) {
            throw Rejection.badEnvelope(
                    "the message is not a JSON object with \"attributes\", \"data\" and \"publishTime\"");
        }
        return new Envelope(json);
    }

    byte[] data() {
        return data;
    }

    Map<String, String> attributes() {
        return attributes;
    }

    String attribute(String key, String purpose) throws Rejection {
        String value = attributes.getOrDefault(key, "");
        if (value.isEmpty()) {
            throw Rejection.badEnvelope("the attribute \"" + key + "\", which " + purpose + ", is missing or empty");
        }
        return value;
    }

    /** Flume's timestamp is in milliseconds, so the exact time has a header of its own. */
    Map<String, String> headers() {
        Map<String, String> headers = new HashMap<>();
        headers.put("timestamp", Long.toString(publishTime.toEpochMilli()));
        headers.put("publishTime", publishTime.toString());
        if (!messageId.isEmpty()) {
            headers.put("messageId", PathText.escape(messageId));
        }
        return headers;
    }

    private void readAttributes(JsonNode json) throws Rejection {
        if (json.size() > MAX_ATTRIBUTES) {
            throw Rejection.overLimit("the message has more than " + MAX_ATTRIBUTES + " attributes");
        } else if (json.isObject()) {
            for (Iterator<String> keys = json.fieldNames(); keys.hasNext(); ) {
                String key = keys.next();
                addAttribute(key, json.path(key));
            }
        } else if (json.isArray()) {
            for (JsonNode pair : json) {
                if (!pair.path("key").isTextual()) {
                    throw Rejection.badEnvelope("each attribute in a list must be {\"key\": ..., \"value\": ...}");
                }
                addAttribute(pair.path("key").asText(), pair.path("value"));
            }
        } else if (!isAbsent(json)) {
            throw Rejection.badEnvelope("\"attributes\" must be an object, or a list of keys and values");
        }
        int length = attributes.entrySet().stream()
                .mapToInt(entry -> entry.getKey().length() + entry.getValue().length())
                .sum();
        if (length > MAX_ATTRIBUTES_LENGTH) {
            throw Rejection.overLimit("the attributes have more than " + MAX_ATTRIBUTES_LENGTH + " characters");
        }
    }

    private void addAttribute(String key, JsonNode value) throws Rejection {
        String what = "the attribute \"" + key + "\"";
        if (attributes.put(key, scalar(value, what)) != null) {
            throw Rejection.badEnvelope(what + " is given twice");
        }
    }

    private static String scalar(JsonNode json, String what) throws Rejection {
        if (json.isContainerNode()) {
            throw Rejection.badEnvelope(what + " must be a string, not a list or an object");
        }
        return isAbsent(json) ? "" : json.asText();
    }

    private static boolean isAbsent(JsonNode json) {
        return json.isMissingNode() || json.isNull();
    }

    private static String requiredText(JsonNode json, String field) throws Rejection {
        if (!json.path(field).isTextual()) {
            throw Rejection.badEnvelope("\"" + field + "\" is missing, or is not a string");
        }
        return json.path(field).asText();
    }

    /** Accepts both Base64 alphabets and line breaks. Java's MIME decoder would skip any other character too. */
    private static byte[] decode(String base64) throws Rejection {
        boolean urlSafe = base64.indexOf('-') >= 0 || base64.indexOf('_') >= 0;
        try {
            return (urlSafe ? Base64.getUrlDecoder() : Base64.getDecoder())
                    .decode(base64.replace("\r", "").replace("\n", ""));
        } catch (IllegalArgumentException e) {
            throw Rejection.badEnvelope("\"data\" is not base64: " + e.getMessage());
        }
    }

    private static Instant time(String text) throws Rejection {
        Instant time;
        try {
            time = OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            throw Rejection.badEnvelope(
                    "\"publishTime\" must be a time such as 2026-01-01T07:30:00.123456789Z, not \"" + text + "\"");
        }
        // A sink that rounds times fails for good on a timestamp that is not positive.
        if (!time.isBefore(YEAR_10000) || time.isBefore(Instant.ofEpochMilli(1))) {
            throw Rejection.badEnvelope(
                    "\"publishTime\" must be after the start of 1970 and before 10000, not " + text);
        }
        return time;
    }
}
