package io.hmsguard.schema;

import io.hmsguard.metrics.Metric;

/** The metrics of this package. Their names are a contract. */
public final class SchemaMetrics {
    public static final Metric SCHEMA_LOOKUPS =
            Metric.of("schema_lookups", "Times that the schema cache was asked for a URL.", "result");
    public static final Metric SCHEMA_CHECKS = Metric.of("schema_checks", "Looks at a schema file.", "result");
    public static final Metric SCHEMAS_CACHED = Metric.of("schemas_cached", "Schema URLs in the cache.");
    public static final Metric SCHEMAS_FAILING =
            Metric.of("schemas_failing", "Cached schema URLs whose file is unreachable or invalid now.");
    public static final Metric SCHEMAS_INCOMPATIBLE =
            Metric.of("schemas_incompatible", "Tables whose schema changed incompatibly without passing the gate.");
    public static final Metric LITERALS =
            Metric.of("schema_literals", "Schemas inlined into replies, and taken out of writes.", "action");

    /** What the guard did with a schema literal of its own. */
    enum LiteralAction {
        INLINED,
        STRIPPED,
        /** The literal was found stored in a table, and was left out of the reply. */
        IGNORED
    }

    private SchemaMetrics() {}
}
