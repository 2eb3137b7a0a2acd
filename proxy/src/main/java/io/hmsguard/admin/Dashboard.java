package io.hmsguard.admin;

import io.hmsguard.incident.Incident;
import io.hmsguard.incident.Period;
import io.hmsguard.incident.TallyTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.store.StoreException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.Locale;
import java.util.Map;

/** The pages. */
record Dashboard(Sources sources, Screen screen) {
    private static final int PAGE_SIZE = 50;

    void addTo(RoutesConfig routes) {
        routes.get(
                "/",
                context -> screen.page(context, "overview", Map.of("view", Overview.read(sources, period(context)))));
        routes.get("/incidents", this::incidents);
        routes.get("/incidents/{id}", this::incident);
        routes.get("/table", this::table);
        routes.get(
                "/schemas",
                context -> screen.page(
                        context,
                        "schemas",
                        Map.of(
                                "view",
                                SchemasView.read(
                                        sources, Filters.parameter(context, "q").strip()))));
        routes.get(
                "/schemas/table",
                context ->
                        screen.page(context, "history", Map.of("view", HistoryView.read(sources, tableName(context)))));
        routes.get(
                "/freshness",
                context -> screen.page(
                        context,
                        "freshness",
                        Map.of(
                                "view",
                                FreshnessView.read(
                                        sources,
                                        Filters.parameter(context, "table").toLowerCase(Locale.ROOT)))));
        routes.get("/policy", this::policy);
    }

    private void incidents(Context context) throws StoreException {
        Filters filters = Filters.of(context);
        IncidentPage page = IncidentPage.read(
                sources.store(), filters.toQuery(sources.clock().instant()), PAGE_SIZE);
        screen.page(context, "incidents", Map.of("filters", filters, "page", page));
    }

    private void incident(Context context) throws StoreException {
        Incident incident = IncidentApi.find(sources, context);
        screen.page(context, "incident", Map.of("incident", incident, "remedy", Remedy.of(incident.finding())));
    }

    private void table(Context context) throws StoreException {

        screen.page(context, "table", Map.of("view", TableView.read(sources, tableName(context), period(context))));
    }

    private void policy(Context context) {
        Period period = period(context);
        Map<String, TallyTable.Totals> hits;
        try {
            hits = sources.store()
                    .read(handle -> TallyTable.byName(
                            handle,
                            period,
                            TallyTable.Dimension.RULE,
                            sources.clock().instant()));
        } catch (StoreException e) {
            hits = Map.of(); // the rules are worth showing without their counts, and the frame says why
        }
        screen.page(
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
        return Filters.parsed(() -> TableName.parse(Filters.parameter(context, "name")));
    }

    private static Period period(Context context) {
        String label = Filters.parameter(context, "period");
        return label.isEmpty() ? Period.DAY : Filters.parsed(() -> Period.parse(label));
    }
}
