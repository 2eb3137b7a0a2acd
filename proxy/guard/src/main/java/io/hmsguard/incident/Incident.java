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
    private record ExportedField(String name, Function<Incident, @Nullable Object> value) {}

    private static final List<ExportedField> FIELDS = List.of(
            new ExportedField("id", it -> it.id),
            new ExportedField("firstSeen", it -> it.firstSeen.toString()),
            new ExportedField("lastSeen", it -> it.lastSeen.toString()),
            new ExportedField("outcome", it -> Values.format(it.details.verdict())),
            new ExportedField("cause", it -> Values.format(it.details.cause())),
            new ExportedField("table", it -> it.details.table().toString()),
            new ExportedField("user", it -> it.details.caller().user()),
            new ExportedField(
                    "identity",
                    it -> it.details.caller().authenticated()
                            ? "authenticated"
                            : it.details.caller().user().equals(Caller.NO_USER) ? "none" : "claimed"),
            new ExportedField("address", it -> it.details.caller().addressText()),
            new ExportedField("rule", it -> it.details.rule()),
            new ExportedField("method", it -> it.details.method()),
            new ExportedField("selection", it -> it.details.selection()),
            new ExportedField("size", it -> it.details.size().atLeast()),
            new ExportedField("sizeIsExact", it -> it.details.size().isExact()),
            new ExportedField("limit", it -> it.details.limit() == Values.UNLIMITED ? null : it.details.limit()),
            new ExportedField("calls", it -> it.calls),
            new ExportedField("reason", it -> it.details.reason()));

    /** The API, the audit log and the CSV export use these fields in this order, so the names must not change. */
    public static final List<String> FIELD_NAMES =
            FIELDS.stream().map(ExportedField::name).toList();

    public Map<String, @Nullable Object> fields() {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        FIELDS.forEach(field -> fields.put(field.name, field.value.apply(this)));
        return fields;
    }
}
