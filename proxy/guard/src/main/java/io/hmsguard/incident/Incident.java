package io.hmsguard.incident;

import io.hmsguard.config.Caller;
import io.hmsguard.config.Values;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One query that the guard stopped or noted, however many calls its engine made for it. */
public record Incident(String id, Instant firstSeen, Instant lastSeen, long calls, IncidentDetails details) {
    private record Field(String name, Function<Incident, @Nullable Object> value) {}

    private static final List<Field> FIELDS = List.of(
            new Field("id", it -> it.id),
            new Field("firstSeen", it -> it.firstSeen.toString()),
            new Field("lastSeen", it -> it.lastSeen.toString()),
            new Field("outcome", it -> Values.format(it.details.verdict())),
            new Field("cause", it -> Values.format(it.details.cause())),
            new Field("table", it -> it.details.table().toString()),
            new Field("user", it -> it.details.caller().user()),
            new Field(
                    "identity",
                    it -> it.details.caller().authenticated()
                            ? "authenticated"
                            : it.details.caller().user().equals(Caller.NO_USER) ? "none" : "claimed"),
            new Field("address", it -> it.details.caller().addressText()),
            new Field("rule", it -> it.details.rule()),
            new Field("method", it -> it.details.method()),
            new Field("selection", it -> it.details.selection()),
            new Field("size", it -> it.details.size().atLeast()),
            new Field("sizeIsExact", it -> it.details.size().isExact()),
            new Field("limit", it -> it.details.limit() == Values.UNLIMITED ? null : it.details.limit()),
            new Field("calls", it -> it.calls),
            new Field("reason", it -> it.details.reason()));

    /** The fields of the API, the audit log and the CSV export, in order. Their names are a contract. */
    public static final List<String> FIELD_NAMES =
            FIELDS.stream().map(Field::name).toList();

    public Map<String, @Nullable Object> fields() {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        FIELDS.forEach(field -> fields.put(field.name, field.value.apply(this)));
        return fields;
    }
}
