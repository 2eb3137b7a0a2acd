package io.hmsguard.cache;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.wire.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

/** Answers one connection's reads from the cache, fills it, and drops what the connection's writes change. */
final class CacheFilter implements CallFilter.ForEveryCall {
    /** A pool of clients may give a lock back on another connection, so this one does not count as its holder for ever. */
    private static final long LONGEST_LOCK_NANOS = Duration.ofMinutes(10).toNanos();

    private static final Set<String> TAKES_LOCKS = Set.of("lock", "check_lock");
    private static final Set<String> FREES_LOCKS = Set.of("unlock", "commit_txn", "abort_txn", "abort_txns");

    private final Connection connection;
    private final Supplier<CachePolicy> policies;
    private final ReplyStore store;
    private final ChangeStamps stamps;
    private final LogFollower log;
    private final TraitLookup traits;
    private final CacheCounters counters;
    private final Ticker ticker;
    private OptionalLong lockedAt = OptionalLong.empty();

    CacheFilter(
            Connection connection,
            Supplier<CachePolicy> policies,
            ReplyStore store,
            ChangeStamps stamps,
            LogFollower log,
            CacheCounters counters,
            Ticker ticker) {
        this.connection = connection;
        this.policies = policies;
        this.store = store;
        this.stamps = stamps;
        this.log = log;
        this.traits = new TraitLookup(connection, store, stamps, ticker);
        this.counters = counters;
        this.ticker = ticker;
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {
        if (call.method().isWrite()) {
            Reply reply = next.send(call);
            wrote(call);
            return reply;
        }
        CachePolicy policy = policies.get();
        CacheableRead read =
                policy.rules().isEmpty() ? null : CacheableRead.of(call).orElse(null);
        CacheRule rule = read == null ? null : policy.ruleFor(read.name(), connection.caller());
        if (read == null || rule == null || !rule.enabled()) {
            return next.send(call);
        } else if (!log.covers(read.scope()) || holdsLock()) {
            counters.bypass();
            return next.send(call);
        }
        ReadKey key = ReadKey.of(call, connection);
        Optional<Reply> hit = lookUp(key, call, rule);
        return hit.isPresent() ? hit.get() : fetch(key, call, read, rule, next);
    }

    /** This runs whatever the outcome, and before the client learns it. */
    private void wrote(Call write) {
        String method = write.method().name();
        if (TAKES_LOCKS.contains(method)) {
            lockedAt = OptionalLong.of(ticker.read());
            log.expireLastCheck(); // The holder may read on another connection, and must see the last holder's writes.
        } else if (FREES_LOCKS.contains(method)) {
            lockedAt = OptionalLong.empty();
        } else if (WriteScopes.mayChangeReplies(write.method())
                && !policies.get().rules().isEmpty()) {
            stamps.changed(WriteScopes.of(write));
        }
    }

    private boolean holdsLock() {
        return lockedAt.isPresent() && ticker.read() - lockedAt.getAsLong() < LONGEST_LOCK_NANOS;
    }

    /** A miss needs no check, and so costs no more than the call itself. */
    private Optional<Reply> lookUp(ReadKey key, Call call, CacheRule rule) throws IOException {
        long start = ticker.read();
        ReplyStore.Stamped<Message> entry = store.reply(key, rule.maxAge()).orElse(null);
        if (entry == null || !log.awaitCheck(rule.maxStaleness()) || !store.isGood(entry, rule.maxAge())) {
            return Optional.empty();
        }
        counters.hit(entry.fetchNanos() - (ticker.read() - start));
        return Optional.of(Reply.Streamed.replay(call.header(), entry.value()));
    }

    private Reply fetch(ReadKey key, Call call, CacheableRead read, CacheRule rule, Next next) throws IOException {
        counters.miss();
        long stamp = stamps.now();
        if (!log.covers(read.scope())) {
            return next.send(call);
        }
        TableTraits known = traits.of(read, rule.maxAge());
        long askedAt = ticker.read();
        Duration waitedBefore = connection.waited();
        Reply reply = next.send(call);
        if (known == TableTraits.UNCACHED
                || !(reply instanceof Reply.Streamed streamed)
                || reply.outcome() != Outcome.SUCCESS) {
            return reply;
        }
        return streamed.keep(store.largestReply(), message -> {
            TableTraits found = known;
            if (call.method().role() instanceof HiveMethod.ReadsTables tables) {
                found = message.body()
                        .structsAt(tables.path())
                        .findFirst()
                        .map(HiveTable::new)
                        .map(TableTraits::of)
                        .orElse(TableTraits.UNCACHED);
                store.putTraits(read.name(), new ReplyStore.Stamped<>(found, read.scope(), stamp, askedAt, 0));
            }
            if (found != TableTraits.UNCACHED) {
                long nanos = ticker.read()
                        - askedAt
                        - connection.waited().minus(waitedBefore).toNanos();
                store.put(key, new ReplyStore.Stamped<>(message, read.scope(), stamp, askedAt, nanos));
            }
        });
    }
}
