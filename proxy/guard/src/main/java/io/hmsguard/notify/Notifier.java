package io.hmsguard.notify;

import com.google.common.collect.Maps;
import io.hmsguard.config.Values;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.settings.NotifySettings;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends chat messages if {@code notify.url} is set. No caller ever waits for the endpoint. */
public final class Notifier {
    /** Each topic has its own limit, so that a storm of one hides no other. */
    public enum Topic {
        INCIDENTS("/incidents", 3),
        FAILURES("/", 3),
        OVERRIDES("/overrides", 10);

        private final String path;
        private final int singleMessages;

        Topic(String path, int singleMessages) {
            this.path = path;
            this.singleMessages = singleMessages;
        }
    }

    private final @Nullable Webhook webhook;
    private final InstantSource clock;
    private final Map<Topic, StormLimiter> limiters =
            Maps.toMap(List.of(Topic.values()), topic -> new StormLimiter(Values.format(topic), topic.singleMessages));
    private volatile String dashboardUrl = "";

    public Notifier(NotifySettings settings, Metrics metrics, InstantSource clock) {
        this.webhook = settings.url() == null ? null : new Webhook(settings.url(), metrics, clock);
        this.clock = clock;
        metrics.declare(Webhook.NOTIFICATIONS, Webhook.Delivery.values());
    }

    public boolean isUsed() {
        return webhook != null;
    }

    public void incident(Incident incident) {
        IncidentDetails details = incident.details();
        String user = details.caller().user();
        String table = details.table().table().isEmpty() ? "" : details.table().toString();
        send(
                Topic.INCIDENTS,
                table.isEmpty() ? user : user + " on " + table,
                () -> "Incident " + incident.id() + ", " + details.verdict().label() + ": "
                        + ChatText.code(details.method())
                        + (table.isEmpty() ? "" : " of " + ChatText.code(table)) + " by " + ChatText.code(user) + " at "
                        + ChatText.code(details.caller().addressText()) + ": " + ChatText.code(details.reason()),
                "/incidents/" + incident.id());
    }

    /**
     * Sends a message, or counts it under its subject for a summary.
     *
     * @param text must have passed whatever others wrote through {@link ChatText}
     */
    public void send(Topic topic, String subject, Supplier<String> text, String path) {
        if (webhook != null && Objects.requireNonNull(limiters.get(topic)).admit(subject, clock.instant())) {
            webhook.add(() -> withLink(text.get(), path));
        }
    }

    /** Starts sending. Links lead to the dashboard at that address. */
    public void scheduleTasks(BackgroundTasks tasks, String dashboard) {
        Webhook target = webhook;
        if (target != null) {
            dashboardUrl = dashboard;
            tasks.repeat(
                    "notify-summaries",
                    Duration.ofMillis(250),
                    () -> limiters.forEach((topic, limiter) -> limiter.dueSummary(clock.instant())
                            .ifPresent(text -> target.add(() -> withLink(text, topic.path)))));
            tasks.repeat("notify", Duration.ofMillis(100), target::sendNext);
        }
    }

    private String withLink(String text, String path) {
        return "hms-guard: " + text + "\n" + dashboardUrl + path;
    }

    /** Returns why messages do not arrive, or an empty string. */
    public String problem() {
        return webhook == null ? "" : webhook.problem();
    }
}
