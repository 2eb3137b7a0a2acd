package io.hmsguard.freshness;

import com.google.common.collect.ImmutableMap;
import io.hmsguard.config.Values;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.QueryParameters;
import io.hmsguard.feature.Templates;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.settings.ImpalaSettings;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import io.javalin.http.ServiceUnavailableResponse;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The freshness page, and the API that takes rolled files and lists the statements sent to Impala. */
record FreshnessRoutes(
        FreshnessFeature freshness,
        Supplier<FreshnessPolicy> policy,
        ImpalaSettings impala,
        StateStore store,
        ThrottledLog log) {

    private static final int STATEMENTS = 1000;
    private static final String CONFIRMATION = "/api/v1/sns-confirmation";

    void addTo(RoutesConfig routes, Feature.PageWriter pages) {
        routes.get("/freshness", context -> {
            FreshnessView view = FreshnessView.read(freshness, impala, store, tableIn(context), beforeIn(context));
            boolean hasRules = !policy.get().rules().isEmpty();
            pages.write(
                    context,
                    "Freshness",
                    Templates.fill("freshness/freshness", Map.of("view", view, "hasRules", hasRules)));
        });
        AtomicReference<RollRequest.@Nullable SnsSubscription> unconfirmed = new AtomicReference<>();
        routes.post("/api/v1/rolls", context -> rolls(context, unconfirmed::set));
        routes.get(CONFIRMATION, context -> confirmation(context, unconfirmed.get()));
        routes.get("/api/v1/statements", this::statements);
    }

    /** The command holds a token, so it is kept out of the log. */
    private static void confirmation(Context context, RollRequest.@Nullable SnsSubscription sns) {
        if (sns == null) {
            throw new NotFoundResponse("SNS has not asked this guard for a confirmation since it started.");
        }
        context.json(Map.of(
                "command", "aws sns confirm-subscription --topic-arn " + sns.topic() + " --token " + sns.token()));
    }

    private void rolls(Context context, Consumer<RollRequest.SnsSubscription> toConfirm) {
        RollRequest request = new RollRequest(context.bodyAsBytes());
        // The message also names a URL that would confirm it, but a sender must not choose what the guard fetches.
        request.subscription().ifPresent(sns -> {
            toConfirm.accept(sns);
            log.warn("SNS asks whether to send the events of " + sns.topic()
                    + " here. If you subscribed this guard, run the command at " + CONFIRMATION);
        });
        try {
            int accepted = freshness.push(request.files());
            context.json(ImmutableMap.of(
                    "accepted", accepted, "ignored", request.files().size() - accepted));
        } catch (IOException e) {
            context.header("Retry-After", "1");
            throw new ServiceUnavailableResponse("The rolls were not stored: " + e.getMessage() + ". Send them again.");
        }
    }

    private static String tableIn(Context context) {
        return QueryParameters.parameter(context, "table").strip().toLowerCase(Locale.ROOT);
    }

    private static long beforeIn(Context context) {
        String before = QueryParameters.parameter(context, "before");
        if (!before.matches("\\d{0,18}")) {
            throw new BadRequestResponse("\"before\" must be a number from a link to older statements.");
        }
        return before.isEmpty() ? Long.MAX_VALUE : Long.parseLong(before);
    }

    private void statements(Context context) throws StoreException {
        String table = tableIn(context);
        context.json(Map.of(
                "statements",
                store.read(handle -> StatementLog.latest(handle, table, Long.MAX_VALUE, STATEMENTS)).stream()
                        .map(entry -> ImmutableMap.of(
                                "table",
                                entry.table().toString(),
                                "sentAt",
                                entry.sentAt().toString(),
                                "statement",
                                entry.sql(),
                                "cause",
                                entry.cause(),
                                "attempts",
                                entry.attempts(),
                                "millis",
                                entry.took().toMillis(),
                                "result",
                                Values.format(entry.result()),
                                "error",
                                entry.error()))
                        .toList()));
    }
}
