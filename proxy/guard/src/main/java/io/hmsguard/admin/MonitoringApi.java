package io.hmsguard.admin;

import io.hmsguard.metrics.Metrics;
import io.hmsguard.metrics.PrometheusExport;
import io.hmsguard.relay.HealthCheck;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The routes for health checks and Prometheus.
 *
 * @param notReadyReason says why a new client could not be served now; empty if it could
 */
public record MonitoringApi(HealthCheck health, Supplier<Optional<String>> notReadyReason, Metrics metrics) {

    public void addTo(RoutesConfig routes) {
        routes.get("/healthz", context -> context.result("ok\n"));
        routes.get("/readyz", this::ready);
        PrometheusExport prometheus = new PrometheusExport(metrics);
        routes.get(
                "/metrics",
                context -> context.contentType(PrometheusExport.CONTENT_TYPE).result(prometheus.render()));
    }

    /** This route needs no token, so its answer names no host, file or user. */
    private void ready(Context context) {
        Optional<String> reason = notReadyReason.get();
        if (reason.isPresent()) {
            context.status(HttpStatus.SERVICE_UNAVAILABLE).result(reason.get() + "\n");
        } else if (health.actsForNobody()) {
            // The guard stays ready, or one user whom hadoop.proxyuser leaves out could take it out of service.
            context.result("ready, but " + PageHeader.ACTS_FOR_NOBODY + "\n");
        } else {
            context.result("ready\n");
        }
    }
}
