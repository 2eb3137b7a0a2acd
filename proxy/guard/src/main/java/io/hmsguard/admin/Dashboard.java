package io.hmsguard.admin;

import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.TotalsTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.store.StoreException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.Locale;
import java.util.Map;

/** The pages. */
record Dashboard(Sources sources, PageRenderer renderer) {
    private static final int PAGE_SIZE = 50;

    void addTo(RoutesConfig routes) {
        routes.get(
                "/",
                context -> renderer.page(context, "overview", Map.of("view", Overview.read(sources, period(context)))));
        routes.get("/incidents", this::incidents);
        routes.get("/incidents/{id}", this::incident);
        routes.get("/table", this::table);
        routes.get(
                "/schemas",
                context -> renderer.page(
                        context,
                        "schemas",
                        Map.of(
                                "view",
                                SchemasView.read(
                                        sources,
                                        IncidentFilters.parameter(context, "q").strip()))));
        routes.get(
                "/schemas/table",
                context -> renderer.page(
                        context, "history", Map.of("view", HistoryView.read(sources, tableName(context)))));
        routes.get(
                "/freshness",
                context -> renderer.page(
                        context,
                        "freshness",
                        Map.of(
                                "view",
                                FreshnessView.read(
                                        sources,
                                        IncidentFilters.parameter(context, "table")
                                                .toLowerCase(Locale.ROOT)))));
        routes.get("/policy", this::policy);
    }

    private void incidents(Context context) throws StoreException {
        IncidentFilters filters = IncidentFilters.of(context);
        IncidentPage page = IncidentPage.read(
                sources.store(), filters.toQuery(sources.clock().instant()), PAGE_SIZE);
        renderer.page(context, "incidents", Map.of("filters", filters, "page", page));
    }

    private void incident(Context context) throws StoreException {
        Incident incident = IncidentApi.find(sources, context);
        renderer.page(context, "incident", Map.of("incident", incident, "remedy", Remedy.of(incident.details())));
    }

    private void table(Context context) throws StoreException {

        renderer.page(context, "table", Map.of("view", TableView.read(sources, tableName(context), period(context))));
    }

    private void policy(Context context) {
        DashboardPeriod period = period(context);
        Map<String, TotalsTable.Totals> hits;
        try {
            hits = sources.store()
                    .read(handle -> TotalsTable.byName(
                            handle,
                            period,
                            TotalsTable.Dimension.RULE,
                            sources.clock().instant()));
        } catch (StoreException e) {
            hits = Map.of(); // the rules are worth showing without their counts, and the frame says why
        }
        renderer.page(
                context,
                "policy",
                Map.of(
                        "period",
                        period,
                        "hits",
                        hits,
                        "catalogUsers",
                        sources.settings().catalogUsers()));
    }

    private static TableName tableName(Context context) {
        return IncidentFilters.parsed(() -> TableName.parse(IncidentFilters.parameter(context, "name")));
    }

    private static DashboardPeriod period(Context context) {
        String label = IncidentFilters.parameter(context, "period");
        return label.isEmpty() ? DashboardPeriod.DAY : IncidentFilters.parsed(() -> DashboardPeriod.parse(label));
    }
}
