package io.hmsguard.admin;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.ImmutableMap;
import io.hmsguard.config.Values;
import io.hmsguard.freshness.StatementLog;
import io.hmsguard.store.StoreException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.ServiceUnavailableResponse;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Freshness for programs: rolls in, statements out. */
record FreshnessApi(Sources sources) {
    private static final int MAX_PATHS = 1000;
    private static final int STATEMENTS = 1000;
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    void addTo(RoutesConfig routes) {
        routes.post("/api/v1/rolls", this::rolls);
        routes.get("/api/v1/statements", this::statements);
    }

    private void rolls(Context context) {
        List<String> paths = pathsIn(context.bodyAsBytes());
        try {
            int accepted = sources.freshness().push(paths);
            context.json(ImmutableMap.of("accepted", accepted, "ignored", paths.size() - accepted));
        } catch (IOException e) {
            context.header("Retry-After", "1");
            throw new ServiceUnavailableResponse("The rolls were not stored: " + e.getMessage() + ". Send them again.");
        }
    }

    private static List<String> pathsIn(byte[] body) {
        JsonNode paths;
        try {
            paths = JSON.readTree(body).path("paths");
        } catch (IOException e) {
            throw new BadRequestResponse("The body is not JSON. Send {\"paths\": [\"hdfs://...\"]}.");
        }
        if (!paths.isArray() || !paths.valueStream().allMatch(JsonNode::isTextual)) {
            throw new BadRequestResponse("\"paths\" must be a list of strings. Send {\"paths\": [\"hdfs://...\"]}.");
        } else if (paths.size() > MAX_PATHS) {
            throw new BadRequestResponse("Send at most " + Values.format(MAX_PATHS) + " paths at once.");
        }
        return paths.valueStream().map(JsonNode::asText).toList();
    }

    private void statements(Context context) throws StoreException {
        String table = IncidentFilters.parameter(context, "table").toLowerCase(Locale.ROOT);
        context.json(Map.of(
                "statements",
                sources.store().read(handle -> StatementLog.latest(handle, table, STATEMENTS)).stream()
                        .map(entry -> ImmutableMap.of(
                                "table",
                                entry.table().toString(),
                                "sentAt",
                                entry.sentAt().toString(),
                                "statement",
                                entry.sql(),
                                "millis",
                                entry.took().toMillis(),
                                "result",
                                Values.format(entry.result()),
                                "error",
                                entry.error()))
                        .toList()));
    }
}
