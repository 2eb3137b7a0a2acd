package io.hmsguard.change;

import gg.jte.Content;
import io.hmsguard.config.Values;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.QueryParameters;
import io.hmsguard.feature.Templates;
import io.hmsguard.incident.AuditLog;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.Store;
import io.hmsguard.store.StoreException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The feature that records who changed what. */
public final class ChangesFeature implements Feature {
    private static final int PAGE_SIZE = 50;
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 1000;

    private final Store store;
    private final InstantSource clock;
    private final Duration retention;
    private final ChangeRecorder recorder;

    public ChangesFeature(
            Settings.Incidents bounds, Store store, AuditLog auditLog, Metrics metrics, InstantSource clock) {
        this.store = store;
        this.clock = clock;
        this.retention = bounds.retention();
        this.recorder = new ChangeRecorder(store, auditLog, bounds, metrics, clock);
    }

    @Override
    public List<CallFilter> open(Connection connection) {
        return List.of(new ChangeFilter(recorder, clock, connection));
    }

    @Override
    public void scheduleTasks(BackgroundTasks tasks) {
        tasks.repeat("changes", Duration.ofMillis(25), recorder::flush);
    }

    @Override
    public List<NavigationLink> navigation() {
        return List.of(new NavigationLink("Changes", "/changes"));
    }

    @Override
    public void addRoutes(RoutesConfig routes, PageWriter pages) {
        routes.get("/api/v1/changes", this::list);
        routes.get("/changes", request -> {
            ChangeQuery query = ChangeQuery.of(request);
            pages.write(
                    request,
                    "Changes",
                    Templates.fill(
                            "change/changes",
                            Map.of("query", query, "page", read(query, PAGE_SIZE), "retention", retention)));
        });
    }

    @Override
    public Optional<Content> tablePanel(TableName table) {
        return Optional.of(Templates.fill("change/table", Map.of("table", table.toString())));
    }

    private void list(Context request) throws StoreException {
        String limit = QueryParameters.parameter(request, "limit");
        int size = limit.isEmpty()
                ? DEFAULT_LIMIT
                : QueryParameters.parsed(() -> Values.between(1, MAX_LIMIT).apply(limit));
        ChangeTable.ChangePage page = read(ChangeQuery.of(request), size);
        Map<String, @Nullable Object> body = new LinkedHashMap<>();
        body.put("changes", page.changes().stream().map(Change::fields).toList());
        body.put("next", page.next().isEmpty() ? null : page.next());
        request.json(body);
    }

    private ChangeTable.ChangePage read(ChangeQuery query, int size) throws StoreException {
        return store.read(handle -> ChangeTable.list(handle, query, clock.instant(), size));
    }

    @Override
    public void close() {
        recorder.flush();
    }
}
