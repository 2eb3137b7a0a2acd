package io.hmsguard.freshness;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.metastore.WriteCall;
import io.hmsguard.metastore.WriteOperation;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.wire.Message;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;

/** Notes what a client's write makes stale. It changes nothing about the call. */
record WriteEffectsFilter(
        Supplier<FreshnessPolicy> policies,
        InstantSource clock,
        Supplier<WatcherView> watcherView,
        WriteBuffer writes,
        WrittenPartitions partitions,
        Set<String> catalogUsers,
        Connection connection)
        implements CallFilter {
    @Override
    public boolean wants(HiveMethod method) {
        return method.role() instanceof HiveMethod.Writes
                && !policies.get().rules().isEmpty();
    }

    @Override
    public Reply onCall(Call call, Next next) {
        WriteCall write = (WriteCall) call;
        Stream<Effect> ofDatabase = write.droppedDatabase().stream()
                .flatMap(database -> watcherView.get().status().tables().stream()
                        .filter(table -> table.name().database().equals(database)))
                .map(table -> Effect.on(table.name(), Effect.Kind.EXISTENCE));
        FreshnessPolicy policy = policies.get();
        List<Effect> effects = Stream.concat(write.effects().stream(), ofDatabase)
                .filter(effect -> policy.ruleFor(effect.table()).isPresent())
                .toList();
        Instant sentAt = clock.instant();
        writes.callSent();
        try {
            Reply reply = next.send(call);
            boolean mayHaveHappened = reply.outcome() != Outcome.DECLARED_ERROR
                    // A truncation deletes files before it can fail, and an insert event tells of files that are there.
                    || write.operation() == WriteOperation.TRUNCATE
                    || write.operation() == WriteOperation.INSERT_EVENT;
            if (mayHaveHappened) {
                effects.forEach(effect -> note(effect, reply.outcome() != Outcome.SUCCESS, sentAt));
                noteTransaction(write, policy, reply.outcome() != Outcome.SUCCESS, sentAt);
            } else if (write.operation().isDrop()) {
                return reply.whenWhole(error -> {
                    if (mayFollowACommit(error, call.method())) {
                        effects.forEach(effect -> note(effect, true, sentAt));
                    }
                    return error;
                });
            }
            return reply;
        } finally {
            writes.callEnded();
        }
    }

    /** A drop commits before it deletes the files, and reports a failure of that as a {@code MetaException}. */
    private static boolean mayFollowACommit(Message error, HiveMethod drop) {
        return error.body().field(drop.errorField(), TType.STRUCT).isPresent()
                && !MetastoreError.of(error).isObjection();
    }

    private void note(Effect effect, boolean outcomeUnknown, Instant sentAt) {
        if (!effect.kind().isAboutOnePartition()) {
            if (watcherView.get() instanceof Watcher watcher) {
                watcher.reread(effect.table(), sentAt);
            } else {
                writes.addWritten(effect.table(), sentAt);
            }
        }
        partitions.add(effect);
        if (!isImpalasOwn()) {
            writes.add(effect, outcomeUnknown, sentAt);
        }
    }

    private void noteTransaction(WriteCall write, FreshnessPolicy policy, boolean outcomeUnknown, Instant sentAt) {
        if (write.operation() == WriteOperation.COMMIT && !isImpalasOwn()) {
            write.transactions().forEach(id -> writes.addCommit(id, outcomeUnknown, sentAt));
        } else if (write.operation() == WriteOperation.ALLOCATE_WRITE_IDS && !isImpalasOwn()) {
            write.table()
                    .map(TableRef::name)
                    .filter(table -> policy.ruleFor(table).isPresent())
                    .ifPresent(table -> write.transactions()
                            .forEach(id -> writes.addBegun(new OpenTransactions.TableWrite(id, table), sentAt)));
        }
    }

    private boolean isImpalasOwn() {
        return catalogUsers.contains(connection.caller().user());
    }
}
