package io.hmsguard.admin;

import gg.jte.Content;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.IncidentAdvice;
import io.hmsguard.feature.QueryParameters;
import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentQuery;
import io.hmsguard.incident.IncidentTable;
import io.hmsguard.incident.PastedText;
import io.hmsguard.incident.TotalsTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.policy.LivePolicy;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The dashboard's own pages, with the panels and routes that the features add. */
public record Dashboard(
        Settings settings,
        LivePolicy policy,
        StateStore store,
        IncidentApi incidents,
        Metrics metrics,
        List<Feature> features,
        PageRenderer renderer,
        InstantSource clock) {
    private static final int PAGE_SIZE = 50;

    public void addTo(RoutesConfig routes) {
        routes.get("/", this::overview);
        routes.get("/incidents", this::incidentList);
        routes.post("/incidents", this::search);
        routes.get("/incidents/{id}", this::incident);
        routes.get("/table", this::table);
        routes.get("/policy", this::policyPage);
        features.forEach(feature -> feature.addRoutes(routes, renderer));
    }

    private void overview(Context context) throws StoreException {
        Overview view = Overview.read(store, metrics, period(context), clock.instant());
        renderer.page(
                context,
                "overview",
                Map.of(
                        "view",
                        view,
                        "listen",
                        settings.listen().toString(),
                        "panels",
                        fromFeatures(Feature::overviewPanel)));
    }

    /** A pasted error is too long for a URL, so it is posted, and only what identifies its incident goes into the URL. */
    private void search(Context context) throws StoreException {
        IncidentFilters filters = IncidentFilters.of(context);
        String search = store.read(handle -> PastedText.toSearch(handle, filters.text()));
        context.redirect(filters.withText(search).link("/incidents", ""), HttpStatus.SEE_OTHER);
    }

    private void incidentList(Context context) throws StoreException {
        IncidentFilters filters = IncidentFilters.of(context);
        IncidentQuery query = filters.toQuery(clock.instant());
        IncidentPage page = IncidentPage.read(store, query, PAGE_SIZE);
        long count = store.read(handle -> IncidentTable.count(handle, query)).count();
        if (context.queryParam(LoginPage.EXPORT) != null) {
            context.header("Refresh", "0; url=" + filters.link("/incidents.csv", ""));
        }
        renderer.page(context, "incidents", Map.of("filters", filters, "page", page, "count", count));
    }

    private void incident(Context context) throws StoreException {
        Incident incident = incidents.find(context);
        List<IncidentAdvice> advice = fromFeatures(feature -> feature.adviceFor(incident.details()));
        List<Content> panels = fromFeatures(feature -> feature.incidentPanel(incident));
        renderer.page(
                context,
                "incident",
                Map.of(
                        "incident",
                        incident,
                        "allAdvice",
                        advice,
                        "placement",
                        new RulePlacement(policy.status().source()),
                        "panels",
                        panels));
    }

    private void table(Context context) throws StoreException {
        TableName name = QueryParameters.tableName(context);
        TableView view = TableView.read(store, name, period(context), clock.instant());
        renderer.page(
                context, "table", Map.of("view", view, "panels", fromFeatures(feature -> feature.tablePanel(name))));
    }

    private void policyPage(Context context) {
        DashboardPeriod period = period(context);
        Map<String, TotalsTable.Totals> totals = totalsByRule(period);
        LivePolicy.LoadedPolicy loaded = policy.status();
        List<Content> panels = fromFeatures(feature -> feature.policyPanel(loaded.policy(), period, totals));
        List<PolicyExcerpt.ExcerptLine> excerpt = policy.rejectedFile()
                .map(file -> PolicyExcerpt.of(file, loaded.problems()))
                .orElse(List.of());
        renderer.page(
                context, "policy", Map.of("period", period, "excerpt", excerpt, "status", loaded, "panels", panels));
    }

    private Map<String, TotalsTable.Totals> totalsByRule(DashboardPeriod period) {
        try {
            return store.read(
                    handle -> TotalsTable.byName(handle, period, TotalsTable.Dimension.RULE, clock.instant()));
        } catch (StoreException e) {
            // The rules are worth showing without their counts, and the page's header reports the store's problem.
            return Map.of();
        }
    }

    private <T> List<T> fromFeatures(Function<Feature, Optional<T>> part) {
        return features.stream().map(part).flatMap(Optional::stream).toList();
    }

    private static DashboardPeriod period(Context context) {
        String label = QueryParameters.parameter(context, "period");
        return label.isEmpty() ? DashboardPeriod.DAY : QueryParameters.parsed(() -> DashboardPeriod.parse(label));
    }
}
