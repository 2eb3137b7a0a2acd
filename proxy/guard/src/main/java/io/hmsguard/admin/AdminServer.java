package io.hmsguard.admin;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.hmsguard.config.ConfigException;
import io.hmsguard.metrics.PrometheusExport;
import io.hmsguard.security.Tls;
import io.hmsguard.store.StoreException;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.http.ServiceUnavailableResponse;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The admin port: dashboard, JSON API, metrics and health. */
public final class AdminServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);
    private static final int MAX_THREADS = 48;

    /** So that requests that wait for a silent database leave threads for the probes. */
    private static final int MAX_BUSY_THREADS = 32;

    private static final Set<String> PROBES = Set.of("/healthz", "/readyz", "/metrics");
    private static final String HAS_TURN = "has-turn";
    private static final int MAX_REQUEST_BYTES = 1024 * 1024;
    private static final String CONTENT_POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

    private final Sources sources;
    private final AdminAccess access;
    private final @Nullable Tls tls;

    private final Semaphore turns = new Semaphore(MAX_BUSY_THREADS);
    private volatile @Nullable Javalin server;

    /** Checks the settings for access. */
    public AdminServer(Sources sources, @Nullable Tls tls) throws ConfigException, IOException {
        this.tls = tls;
        this.sources = sources;
        this.access = new AdminAccess(sources.settings().admin(), sources.clock());
    }

    public void start() throws IOException {
        HostAndPort address = sources.settings().admin().listen();
        try {
            server = Javalin.create(this::configure).start(address.getHost(), address.getPort());
        } catch (JavalinException e) {
            throw new IOException(
                    "cannot listen on " + address + ": "
                            + Throwables.getRootCause(e).getMessage() + ". Choose another with --admin",
                    e);
        }
    }

    private void configure(JavalinConfig config) {
        QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, 2);
        threads.setName("admin");
        config.jetty.threadPool = threads;
        if (tls != null) {
            config.jetty.addConnector((jetty, http) -> secureConnector(jetty, http, tls));
        }
        config.startup.showJavalinBanner = false;
        config.startup.showOldJavalinVersionWarning = false;
        config.startup.startupWatcherEnabled = false;
        config.http.maxRequestSize = MAX_REQUEST_BYTES;
        config.http.prefer405over404 = true;
        config.http.compressionStrategy = CompressionStrategy.NONE;

        PageRenderer renderer = new PageRenderer(sources, access);
        RoutesConfig routes = config.routes;
        routes.before(this::admit);
        routes.after(context -> turns.release(context.attribute(HAS_TURN) == null ? 0 : 1));
        routes.get("/healthz", context -> context.result("ok\n"));
        routes.get("/readyz", this::ready);
        PrometheusExport prometheus = new PrometheusExport(sources.metrics());
        routes.get(
                "/metrics",
                context -> context.contentType(PrometheusExport.CONTENT_TYPE).result(prometheus.render()));
        routes.get("/assets/{name}", StaticFiles::serve);
        new LoginPage(access, renderer).addTo(routes);
        new IncidentApi(sources).addTo(routes);
        new FreshnessApi(sources).addTo(routes);
        new Dashboard(sources, renderer).addTo(routes);

        routes.exception(
                HttpResponseException.class,
                (failure, context) ->
                        renderer.error(context, failure.getStatus(), String.valueOf(failure.getMessage())));
        routes.exception(
                StoreException.class,
                (failure, context) -> renderer.error(
                        context, HttpStatus.SERVICE_UNAVAILABLE.getCode(), String.valueOf(failure.getMessage())));
        routes.exception(Exception.class, (failure, context) -> {
            LOG.error("A request to the admin port failed", failure);
            renderer.error(
                    context,
                    HttpStatus.INTERNAL_SERVER_ERROR.getCode(),
                    "Something went wrong. The guard's log has the details.");
        });
    }

    private Connector secureConnector(Server jetty, HttpConfiguration http, Tls certificates) {
        SslContextFactory.Server factory = new SslContextFactory.Server();
        factory.setSslContext(certificates.context());
        factory.setNeedClientAuth(certificates.demandsClientCertificates());
        certificates.onReload(context -> {
            try {
                factory.reload(reloading -> reloading.setSslContext(context));
            } catch (Exception e) {
                LOG.warn("The admin port keeps its old certificate: {}", e.getMessage());
            }
        });
        // Health checks come by address, which the certificate need not name.
        http.addCustomizer(new SecureRequestCustomizer(false));
        ServerConnector connector = new ServerConnector(jetty, factory, new HttpConnectionFactory(http));
        connector.setHost(sources.settings().admin().listen().getHost());
        connector.setPort(sources.settings().admin().listen().getPort());
        return connector;
    }

    private void admit(Context context) {
        context.header("Content-Security-Policy", CONTENT_POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "same-origin")
                .header("Cache-Control", "no-store");
        access.check(context);
        if (!PROBES.contains(context.path())) {
            if (!turns.tryAcquire()) {
                context.header("Retry-After", "1");
                throw new ServiceUnavailableResponse("Too many requests are in progress. Try again.");
            }
            context.attribute(HAS_TURN, true);
        }
    }

    /** Anyone may ask, so it names the cause and no host, file or user. */
    private void ready(Context context) {
        Optional<String> obstacle = sources.obstacle().get();
        if (obstacle.isPresent()) {
            context.status(HttpStatus.SERVICE_UNAVAILABLE).result(obstacle.get() + "\n");
        } else if (sources.health().actsForNobody()) {
            // Still ready, or one user whom the rule leaves out could take a new guard out of service.
            context.result("ready, but " + PageHeader.ACTS_FOR_NOBODY + "\n");
        } else {
            context.result("ready\n");
        }
    }

    public int port() {
        return Objects.requireNonNull(server, "not started").port();
    }

    @Override
    public void close() {
        Javalin started = server;
        if (started != null) {
            started.stop();
        }
    }
}
