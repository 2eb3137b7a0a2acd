package io.hmsguard.metrics;

import java.util.List;

/** Every metric that the guard has. Names are a contract; label values come from closed sets or from the policy. */
public enum Metric {
    CALL_SECONDS("call_seconds", "Time from a call's first byte to its reply's last.", "method"),
    DECISIONS(
            "decisions", "Listings, large writes and schema changes, by the rule that judged them.", "rule", "outcome"),
    PARTITIONS_SERVED("partitions_served", "Partitions in replies to listings."),
    PROBE_SECONDS("probe_seconds", "Time that size probes took.", "result"),
    PARTITIONS_IN_FLIGHT("partitions_in_flight", "Partitions being loaded now, all callers together."),
    CALLS_WAITING("calls_waiting", "Large calls waiting for room under max-in-flight."),
    BUDGET_BYTES("budget_bytes", "Memory that scan budgets hold."),
    SPOOL_BYTES("spool_bytes", "Disk that paced replies hold."),
    SCHEMA_LOOKUPS("schema_lookups", "Times that the schema cache was asked for a URL.", "result"),
    SCHEMA_CHECKS("schema_checks", "Looks at a schema file.", "result"),
    SCHEMAS_CACHED("schemas_cached", "Schema URLs in the cache."),
    SCHEMAS_FAILING("schemas_failing", "Cached schema URLs whose file is unreachable or invalid now."),
    SCHEMAS_INCOMPATIBLE("schemas_incompatible", "Tables whose schema changed incompatibly without passing the gate."),
    LITERALS("schema_literals", "Schemas inlined into replies, and taken out of writes.", "action"),
    WATCHER("watcher", "1 on the guard that watches files and refreshes Impala."),
    WATCHED_TABLES("watched_tables", "Tables under freshness rules."),
    SCANS("scans", "Passes over a watched table's folders.", "kind"),
    ROLLS("rolls", "New files found in watched tables.", "by"),
    PARTITIONS_ADDED("partitions_added", "Partitions that the guard has registered."),
    STATEMENTS("impala_statements", "Statements for Impala.", "kind", "result"),
    FRESHNESS_PENDING("freshness_pending", "Changes that Impala has yet to be told of."),
    FRESHNESS_LAG_SECONDS("freshness_lag_seconds", "How long the oldest of them has waited."),
    FRESHNESS_FAILING("freshness_failing", "Tables whose watching or refreshing fails now."),
    FRESHNESS_FINDINGS("freshness_findings", "Stuck or empty files, and folders that are no partition."),
    CONNECTIONS("connections", "Open client connections."),
    ABANDONED_CALLS("abandoned_calls", "Calls whose clients have left, and whose replies are still awaited."),
    CLIENT_ERRORS("client_errors", "Client connections that the guard closed.", "cause"),
    UPSTREAM_ERRORS("upstream_errors", "Failed connections to the metastore.", "cause"),
    METASTORE_UP("metastore_up", "1 while a metastore answers the health check."),
    METASTORES_FAILING("metastores_failing", "Metastores that did not answer their last health check."),
    METASTORE_PING_SECONDS("metastore_ping_seconds", "Time that the last answered health check took."),
    POLICY_RELOADS("policy_reloads", "Attempts to reload the policy.", "result"),
    POLICY_VALID("policy_valid", "0 while the policy file is broken and an older policy is in force."),
    RECORDS_DROPPED("records_dropped", "Records that could not be stored.", "destination"),
    STORE_UP("store_up", "0 while the state store cannot be written."),
    CREDENTIALS_FAILING(
            "credentials_failing", "Certificates that have expired, and a Kerberos ticket that cannot be renewed."),
    BACKGROUND_ERRORS("background_errors", "Unexpected failures of background tasks, which then run again."),
    JVM_HEAP_USED_BYTES("jvm_heap_used_bytes", "Heap in use."),
    JVM_HEAP_MAX_BYTES("jvm_heap_max_bytes", "Largest heap allowed."),
    JVM_DIRECT_BYTES("jvm_direct_bytes", "Memory in direct buffers."),
    JVM_GC_SECONDS("jvm_gc_seconds", "Time spent collecting garbage since the start."),
    JVM_THREADS("jvm_threads", "Live threads."),
    JVM_UPTIME_SECONDS("jvm_uptime_seconds", "Time since the start.");

    private final String name;
    private final String help;

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<String> labels;

    Metric(String name, String help, String... labels) {
        this.name = "hms_guard_" + name;
        this.help = help;
        this.labels = List.of(labels);
    }

    /** Prometheus adds {@code _total} to a counter's. */
    public String baseName() {
        return name;
    }

    String help() {
        return help;
    }

    List<String> labels() {
        return labels;
    }
}
