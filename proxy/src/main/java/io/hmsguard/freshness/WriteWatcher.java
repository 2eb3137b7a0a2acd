package io.hmsguard.freshness;

import io.hmsguard.config.FreshnessPolicy;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.Effects;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Exchange;
import io.hmsguard.relay.Interceptor;
import io.hmsguard.wire.Message;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Notes what a client's write makes stale. It changes nothing about the call. */
record WriteWatcher(
        Context context, Supplier<Outlook> outlook, WriteFeed feed, Set<String> catalogUsers, Connection connection)
        implements Interceptor {
    @Override
    public boolean wants(String method) {
        return !context.policy().get().rules().isEmpty() && Effects.isKnown(method);
    }

    @Override
    public void intercept(Exchange exchange) throws IOException {
        Message call = exchange.request();
        Stream<Effect> ofDatabase = Effects.droppedDatabase(call).stream()
                .flatMap(database -> outlook.get().bulletin().tables().stream()
                        .filter(table -> table.name().database().equals(database)))
                .map(table -> Effect.on(table.name(), Effect.Kind.EXISTENCE));
        FreshnessPolicy policy = context.policy().get();
        List<Effect> effects = Stream.concat(Effects.of(call).stream(), ofDatabase)
                .filter(effect -> policy.ruleFor(effect.table()).isPresent())
                .toList();
        Instant sentAt = context.clock().instant();
        exchange.onOutcome(outcome -> {
            if (outcome != Outcome.DECLARED_ERROR
                    || Effects.mayOutlastAnError(call.header().method())) {
                effects.forEach(effect -> note(effect, outcome != Outcome.SUCCESS, sentAt));
            }
        });
        exchange.forward();
    }

    private void note(Effect effect, boolean outcomeUnknown, Instant sentAt) {
        if (!effect.kind().isAboutOnePartition()) {
            if (outlook.get() instanceof Watcher watcher) {
                watcher.reread(effect.table(), sentAt);
            } else {
                feed.addWritten(effect.table(), sentAt);
            }
        }
        if (!catalogUsers.contains(connection.caller().user())) {
            feed.add(effect, outcomeUnknown, context.clock().instant());
        }
    }
}
