package io.hmsguard.override;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import io.hmsguard.config.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the form or the API was given for a new override, before it is checked. A missing value is empty. */
public record OverrideRequest(
        String action, String user, String address, String table, String span, String reason, String by) {
    private static final List<String> KEYS = List.of("action", "user", "address", "table", "for", "reason", "by");
    private static final Duration SHORTEST = Duration.ofSeconds(1);
    private static final Duration LONGEST = Duration.ofDays(30);
    private static final int MAX_LENGTH = 500;

    static OverrideRequest of(Function<String, @Nullable String> values) {
        UnaryOperator<String> value = key -> Objects.requireNonNullElse(values.apply(key), "");

        return new OverrideRequest(
                value.apply("action").strip(),
                value.apply("user").strip(),
                value.apply("address").strip(),
                value.apply("table").strip(),
                value.apply("for").strip(),
                value.apply("reason").strip(),
                value.apply("by").strip());
    }

    /** An unknown key is an error, since a mistyped "table" would widen the override to all tables. */
    static OverrideRequest ofJson(String body) {
        JsonNode json;
        try {
            json = new JsonMapper()
                    .reader()
                    .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(body);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("the body is not valid JSON: " + e.getOriginalMessage(), e);
        }
        if (!json.isObject()) {
            throw new IllegalArgumentException(
                    "the body must be a JSON object with the keys " + String.join(", ", KEYS));
        }
        json.properties().forEach(entry -> {
            if (!KEYS.contains(entry.getKey())) {
                throw new IllegalArgumentException(
                        "unknown key " + Values.quote(entry.getKey()) + "; the keys are " + String.join(", ", KEYS));
            } else if (!entry.getValue().isTextual() && !entry.getValue().isNull()) {
                throw new IllegalArgumentException(entry.getKey() + ": must be one string");
            }
        });
        return of(key -> json.path(key).textValue());
    }

    /** Throws {@link IllegalArgumentException}, with a message for the admin, if a value is missing or wrong. */
    TimedOverride toOverride(String id, Instant now, String remoteAddress) {
        if (Stream.of(action, user, address, table, span, reason, by).anyMatch(value -> value.length() > MAX_LENGTH)) {
            throw new IllegalArgumentException("a value is longer than " + MAX_LENGTH + " characters; shorten it");
        }
        TimedOverride.OverrideAction kind =
                required("action", action, "write block or allow", Values.oneOf(TimedOverride.OverrideAction.class));
        if ((user + address + table).isEmpty()) {
            throw new IllegalArgumentException("name a user, an address or a table");
        } else if (user.contains("*")) {
            throw new IllegalArgumentException("user: must be one exact name; leave it out to mean every user");
        }
        OverrideScope scope = OverrideScope.of(user, address, table);
        Duration length = required("for", span, "say how long it holds, like 2h", OverrideRequest::length);
        String why = required("reason", reason, "say why, for the caller and for the record", OverrideRequest::oneLine);
        return new TimedOverride(id, kind, scope, why, now, author(by, remoteAddress), now.plus(length), null, "");
    }

    /** The token names nobody, so the name is the admin's own claim. */
    static String author(String name, String remoteAddress) {
        return name.isBlank()
                ? remoteAddress
                : oneLine(Ascii.truncate(name, MAX_LENGTH, "...")) + " at " + remoteAddress;
    }

    private static String oneLine(String text) {
        return text.replaceAll("[\\s\\p{Cc}]+", " ");
    }

    private static Duration length(String text) {
        Duration length = Values.duration(text);
        if (length.compareTo(SHORTEST) < 0 || length.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(
                    "must be from 1s to " + Values.format(LONGEST) + "; for longer, write a rule in the policy");
        }
        return length;
    }

    private static <T> T required(String key, String text, String remedy, Function<String, T> parser) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException(key + ": missing; " + remedy);
        }
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(key + ": " + e.getMessage(), e);
        }
    }
}
