package io.hmsguard.feature;

import gg.jte.Content;
import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.TotalsTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.Policy;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Everything that one feature adds to a guard. A feature overrides only the methods that it needs. */
public interface Feature extends CallFilter.Factory, AutoCloseable {

    /** An entry in the dashboard's navigation bar. */
    record NavigationLink(String title, String path) {}

    /** Sends a dashboard page, with the navigation and the warnings around its body. */
    interface PageWriter {
        void write(Context request, String title, Content body);

        /** Returns whether the request carries the admin token or a session, which every change needs. */
        boolean mayChange(Context request);
    }

    @Override
    default List<CallFilter> open(Connection connection) {
        return List.of();
    }

    /** Runs once, after the state store has opened and before the first client is served. */
    default void start() {}

    /** Runs once, when the guard has started and serves clients. */
    default void scheduleTasks(BackgroundTasks tasks) {}

    /** Adds pages and API routes to the admin port, which checks access to them. */
    default void addRoutes(RoutesConfig routes, PageWriter pages) {}

    default List<NavigationLink> navigation() {
        return List.of();
    }

    /** Returns a notice for the top of every page. It must not wait for the state store. */
    default Optional<Content> banner() {
        return Optional.empty();
    }

    /** Returns a panel for an incident's page, whichever feature recorded the incident. */
    default Optional<Content> incidentPanel(Incident incident) {
        return Optional.empty();
    }

    /** Returns what is failing now, for chat messages. It must not block. */
    default List<Failure> failures() {
        return List.of();
    }

    /** Returns figures for the overview's panel about the metastore. */
    default Optional<Content> overviewPanel() {
        return Optional.empty();
    }

    default Optional<Content> tablePanel(TableName table) {
        return Optional.empty();
    }

    /** Returns a panel that shows this policy's rules, with their totals in the period. */
    default Optional<Content> policyPanel(
            Policy policy, DashboardPeriod period, Map<String, TotalsTable.Totals> totalsByRule) {
        return Optional.empty();
    }

    /** Returns advice for an incident's page, if this feature recorded the incident. */
    default Optional<IncidentAdvice> adviceFor(IncidentDetails incident) {
        return Optional.empty();
    }

    /** Runs after the client connections have closed, while the state store is still open. */
    @Override
    default void close() throws IOException {}
}
