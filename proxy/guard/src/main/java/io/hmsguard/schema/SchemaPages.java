package io.hmsguard.schema;

import io.hmsguard.feature.Feature;
import io.hmsguard.feature.IncidentAdvice;
import io.hmsguard.feature.QueryParameters;
import io.hmsguard.feature.Templates;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.store.StateStore;
import io.javalin.config.RoutesConfig;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The dashboard's pages about Avro schemas. */
record SchemaPages(SchemaFeature schemas, Supplier<SchemaPolicy> policy, StateStore store, Metrics metrics) {

    void addTo(RoutesConfig routes, Feature.PageWriter pages) {
        routes.get("/schemas", context -> {
            String text = QueryParameters.parameter(context, "q").strip();
            SchemasView view = SchemasView.read(schemas, store, metrics, text);
            pages.write(
                    context, "Schemas", Templates.fill("schema/schemas", Map.of("view", view, "policy", policy.get())));
        });
        routes.get("/schemas/table", context -> {
            SchemaHistoryView view = SchemaHistoryView.read(schemas, store, QueryParameters.tableName(context));
            pages.write(context, "Schema of " + view.table(), Templates.fill("schema/history", Map.of("view", view)));
        });
    }

    static Optional<IncidentAdvice> adviceFor(IncidentDetails incident) {
        return switch (incident.cause()) {
            case INVALID_SCHEMA ->
                Optional.of(new IncidentAdvice(
                        "Correct the schema or its URL. \"hms-guard schema check\" tries a file without changing the table.",
                        "A rule under \"schemas\" with \"compatibility: none\" turns the check off for its tables or users.",
                        ""));
            case INCOMPATIBLE_SCHEMA ->
                Optional.of(new IncidentAdvice(
                        "Give new fields defaults, and only widen types. \"hms-guard schema publish --merge\" does both.",
                        "For a deliberate break, put a rule with \"compatibility: none\" for this table and user first under \"schemas\".",
                        ""));
            default -> Optional.empty();
        };
    }
}
