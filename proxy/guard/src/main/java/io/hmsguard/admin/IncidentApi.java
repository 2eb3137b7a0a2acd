package io.hmsguard.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.config.Values;
import io.hmsguard.feature.QueryParameters;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentQuery;
import io.hmsguard.incident.IncidentTable;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/** The routes that give incidents as JSON and CSV. */
public record IncidentApi(StateStore store, Duration retention, InstantSource clock) {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 1000;

    public void addTo(RoutesConfig routes) {
        routes.get("/api/v1/incidents", this::list);
        routes.get(
                "/api/v1/incidents/{id}", context -> context.json(find(context).fields()));
        routes.get("/incidents.csv", this::export);
    }

    Incident find(Context context) throws StoreException {
        return store.read(handle -> IncidentTable.find(handle, context.pathParam("id")))
                .orElseThrow(() ->
                        new NotFoundResponse("There is no such incident. It may be from another guard, or older than "
                                + Values.format(retention) + "."));
    }

    private void list(Context context) throws StoreException {
        String limit = QueryParameters.parameter(context, "limit");
        int size = limit.isEmpty()
                ? DEFAULT_LIMIT
                : QueryParameters.parsed(() -> Values.between(1, MAX_LIMIT).apply(limit));
        IncidentPage page = IncidentPage.read(store, query(context), size);
        Map<String, @Nullable Object> body = new LinkedHashMap<>();
        body.put("incidents", page.incidents().stream().map(Incident::fields).toList());
        body.put("next", page.next().isEmpty() ? null : page.next());
        context.json(body);
    }

    /** Exports page by page, so that neither memory nor a database snapshot is held for a slow download. */
    private void export(Context context) throws IOException {
        IncidentQuery query = query(context);
        IncidentPage page = IncidentPage.read(store, query, MAX_LIMIT);
        context.contentType("text/csv; charset=utf-8")
                .header("Content-Disposition", "attachment; filename=incidents.csv");
        CSVPrinter csv = new CSVPrinter(new OutputStreamWriter(context.outputStream(), UTF_8), CSVFormat.RFC4180);
        csv.printRecord(Incident.FIELD_NAMES);
        while (true) {
            for (Incident incident : page.incidents()) {
                csv.printRecord(incident.fields().values().stream()
                        .map(IncidentApi::asText)
                        .toList());
            }
            if (page.next().isEmpty()) {
                break;
            }
            page = IncidentPage.read(store, query.after(IncidentQuery.Cursor.parse(page.next())), MAX_LIMIT);
        }
        csv.flush();
    }

    /** A spreadsheet runs a cell that starts like a formula, even in quotes; an apostrophe makes it text. */
    private static String asText(@Nullable Object value) {
        String text = value == null ? "" : value.toString();
        return text.matches("(?s)[\\t\\r\\n].*|\\s*[=+@-].*") ? "'" + text : text;
    }

    private IncidentQuery query(Context context) {
        return IncidentFilters.of(context).toQuery(clock.instant());
    }
}
