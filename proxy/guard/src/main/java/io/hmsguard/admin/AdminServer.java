package io.hmsguard.admin;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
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
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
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

    /** This limit leaves threads for health checks while other requests wait for a silent database. */
    private static final int MAX_BUSY_THREADS = 32;

    private static final Set<String> PROBES = Set.of("/healthz", "/readyz", "/metrics");
    private static final String HAS_PERMIT = "has-permit";
    private static final int MAX_REQUEST_BYTES = 1024 * 1024;

    /** A script may put an engine's whole error in the URL. */
    private static final int MAX_HEADER_BYTES = 64 * 1024;

    private static final String CONTENT_POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

    private final HostAndPort address;
    private final @Nullable Tls tls;
    private final AdminAccess access;
    private final PageRenderer renderer;
    private final List<Consumer<RoutesConfig>> routeGroups;
    private final Semaphore permits = new Semaphore(MAX_BUSY_THREADS);
    private volatile @Nullable Javalin server;

    public AdminServer(
            HostAndPort address,
            @Nullable Tls tls,
            AdminAccess access,
            PageRenderer renderer,
            List<Consumer<RoutesConfig>> routeGroups) {
        this.address = address;
        this.tls = tls;
        this.access = access;
        this.renderer = renderer;
        this.routeGroups = routeGroups;
    }

    public void start() throws IOException {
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
        config.jetty.modifyHttpConfiguration(http -> {
            http.setRequestHeaderSize(MAX_HEADER_BYTES);
            http.setResponseHeaderSize(MAX_HEADER_BYTES);
        });
        config.startup.showJavalinBanner = false;
        config.startup.showOldJavalinVersionWarning = false;
        config.startup.startupWatcherEnabled = false;
        config.http.maxRequestSize = MAX_REQUEST_BYTES;
        config.http.prefer405over404 = true;
        config.http.compressionStrategy = CompressionStrategy.NONE;

        RoutesConfig routes = config.routes;
        routes.before(this::admit);
        routes.after(context -> permits.release(context.attribute(HAS_PERMIT) == null ? 0 : 1));
        routes.get("/assets/{name}", StaticFiles::serve);
        new LoginPage(access, renderer).addTo(routes);
        routeGroups.forEach(group -> group.accept(routes));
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
        connector.setHost(address.getHost());
        connector.setPort(address.getPort());
        return connector;
    }

    private void admit(Context context) {
        context.header("Content-Security-Policy", CONTENT_POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "same-origin")
                .header("Cache-Control", "no-store");
        access.check(context);
        if (!PROBES.contains(context.path())) {
            if (!permits.tryAcquire()) {
                context.header("Retry-After", "1");
                throw new ServiceUnavailableResponse("Too many requests are in progress. Try again.");
            }
            context.attribute(HAS_PERMIT, true);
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
