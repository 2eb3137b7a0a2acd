package io.hmsguard.freshness;

import io.hmsguard.impala.Statement;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metric;
import io.hmsguard.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Handle;

/** Takes the effects of clients' writes from their threads, which never wait, to the outbox. */
final class WriteFeed {
    /** Past this, an effect no longer says in which partition. Past twice this, it is dropped. */
    private static final int MAX_PENDING = 20_000;

    /** The metastore goes on with a write whose client has lost it, so the first refresh may come too early. */
    private static final Duration UNKNOWN_SETTLES_IN = Duration.ofMinutes(1);

    private record Write(Effect effect, boolean outcomeUnknown) {}

    private final Context context;
    private final Map<Write, Instant> pending = new ConcurrentHashMap<>();

    private final Map<TableName, Instant> written = new ConcurrentHashMap<>();

    WriteFeed(Context context) {
        this.context = context;
    }

    void add(Effect effect, boolean outcomeUnknown, Instant now) {
        if (pending.size() >= 2 * MAX_PENDING) {
            context.metrics().counter(Metric.RECORDS_DROPPED, "store").mark();
        } else {
            pending.putIfAbsent(
                    new Write(pending.size() < MAX_PENDING ? effect : effect.widened(), outcomeUnknown), now);
        }
    }

    /** Tells the watcher, which is another guard, to read the table again. */
    void addWritten(TableName table, Instant writtenAt) {
        if (written.size() < MAX_PENDING && Statement.canName(table)) {
            written.putIfAbsent(table, writtenAt);
        }
    }

    synchronized void flush() throws StoreException {
        store(written, (handle, entry) -> WrittenTables.add(handle, entry.getKey(), entry.getValue()));
        store(pending, (handle, entry) -> addToOutbox(handle, entry.getKey(), entry.getValue()));
    }

    private void addToOutbox(Handle handle, Write write, Instant time) {
        context.outbox().add(handle, write.effect, time);
        if (write.outcomeUnknown) {
            context.outbox()
                    .addForLater(
                            handle, write.effect, time.plus(UNKNOWN_SETTLES_IN).truncatedTo(ChronoUnit.SECONDS));
        }
    }

    private <K> void store(Map<K, Instant> waiting, BiConsumer<Handle, Map.Entry<K, Instant>> save)
            throws StoreException {
        if (waiting.isEmpty()) {
            return;
        }
        // Taken out first: the same write made again from now on must be kept, for it may follow the refresh.
        Map<K, Instant> taken = Map.copyOf(waiting);
        taken.keySet().forEach(waiting::remove);
        try {
            context.store().write(handle -> taken.entrySet().forEach(entry -> save.accept(handle, entry)));
        } catch (StoreException e) {
            waiting.putAll(taken);
            throw e;
        }
    }
}
