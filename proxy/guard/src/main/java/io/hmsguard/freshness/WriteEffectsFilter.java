package io.hmsguard.freshness;

import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.Effects;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.TransactionCalls;
import io.hmsguard.policy.FreshnessPolicy;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Exchange;
import io.hmsguard.wire.Message;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;

/** Notes what a client's write makes stale. It changes nothing about the call. */
record WriteEffectsFilter(
        Context context,
        Supplier<WatcherView> watcherView,
        WriteBuffer feed,
        WrittenPartitions partitions,
        Set<String> catalogUsers,
        Connection connection)
        implements CallFilter {
    @Override
    public boolean wants(String method) {
        return !context.policy().get().rules().isEmpty()
                && (Effects.isKnown(method) || TransactionCalls.isKnown(method));
    }

    @Override
    public void intercept(Exchange exchange) throws IOException {
        Message call = exchange.request();
        Stream<Effect> ofDatabase = Effects.droppedDatabase(call).stream()
                .flatMap(database -> watcherView.get().bulletin().tables().stream()
                        .filter(table -> table.name().database().equals(database)))
                .map(table -> Effect.on(table.name(), Effect.Kind.EXISTENCE));
        FreshnessPolicy policy = context.policy().get();
        List<Effect> effects = Stream.concat(Effects.of(call).stream(), ofDatabase)
                .filter(effect -> policy.ruleFor(effect.table()).isPresent())
                .toList();
        Instant sentAt = context.clock().instant();
        feed.callSent();
        exchange.onOutcome(outcome -> {
            if (outcome != Outcome.DECLARED_ERROR
                    || Effects.mayOutlastAnError(call.header().method())) {
                effects.forEach(effect -> note(effect, outcome != Outcome.SUCCESS, sentAt));
                noteTransaction(call, policy, outcome != Outcome.SUCCESS, sentAt);
            }
            feed.callEnded();
        });
        if (!call.header().method().startsWith("drop_")) {
            exchange.forward();
            return;
        }
        // A drop commits before it deletes the files, and reports a failure of that as a MetaException.
        int metaException = call.header().method().startsWith("drop_database") ? 3 : 2;
        exchange.forwardAndEditReply(reply -> {
            if (reply.body().field(metaException, TType.STRUCT).isPresent()) {
                effects.forEach(effect -> note(effect, true, sentAt));
            }
            return reply;
        });
    }

    private void note(Effect effect, boolean outcomeUnknown, Instant sentAt) {
        if (!effect.kind().isAboutOnePartition()) {
            if (watcherView.get() instanceof Watcher watcher) {
                watcher.reread(effect.table(), sentAt);
            } else {
                feed.addWritten(effect.table(), sentAt);
            }
        }
        partitions.add(effect);
        if (!isImpalasOwn()) {
            feed.add(effect, outcomeUnknown, sentAt);
        }
    }

    private void noteTransaction(Message call, FreshnessPolicy policy, boolean outcomeUnknown, Instant sentAt) {
        if (!isImpalasOwn()) {
            TransactionCalls.begunBy(call).stream()
                    .filter(write -> policy.ruleFor(write.table()).isPresent())
                    .forEach(write -> feed.addBegun(write, sentAt));
            TransactionCalls.committedBy(call).ifPresent(id -> feed.addCommit(id, outcomeUnknown, sentAt));
        }
    }

    private boolean isImpalasOwn() {
        return catalogUsers.contains(connection.caller().user());
    }
}
