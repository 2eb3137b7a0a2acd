package io.hmsguard.cache;

import com.google.common.base.Ticker;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.thrift.protocol.TType;

/**
 * Follows the metastore's notification log, and notes what its events change. It is not thread-safe.
 *
 * <p>Hive 2 takes the next id without a lock, so simultaneous writes can share one, and the last to commit does not move
 * the current id. There the latest events are read again at every check, and one that was not there before is new.
 */
final class EventLog {
    /** To read more events would take longer than to fill the cache again. */
    private static final int MOST_EVENTS = 1000;

    /** An event can take megabytes. A larger batch than the guard can hold fails the check. */
    private static final int BATCH = 50;

    /** On Hive 2, a write is looked for this long after another took its id. */
    private static final long OVERLAP_NANOS = Duration.ofSeconds(10).toNanos();

    private static final int MOST_OVERLAPPING_IDS = 32;

    private final MetastoreClient metastore;
    private final ChangeStamps stamps;
    private final Ticker ticker;
    private final boolean idsRepeat;
    private long lastId;

    /** On Hive 2, the ids that are still read again, with when each was first seen. */
    private final NavigableMap<Long, Long> recentIds = new TreeMap<>();

    private Multiset<HashCode> recentEvents = HashMultiset.create();

    /** Starts at the log's end. Whatever was cached before is dropped. */
    EventLog(MetastoreClient metastore, ChangeStamps stamps, Ticker ticker) throws IOException {
        this.metastore = metastore;
        this.stamps = stamps;
        this.ticker = ticker;
        this.idsRepeat = !metastore.isHive3OrLater();
        skipTo(metastore.currentEventId());
    }

    /** Hive 2 logs no event when a database is altered. */
    boolean coversDatabases() {
        return !idsRepeat;
    }

    /** Notes every change that was committed before this call. */
    void catchUp() throws IOException {
        long current = metastore.currentEventId();
        if (current < lastId || current - lastId > MOST_EVENTS) {
            skipTo(current);
        } else if (idsRepeat) {
            readAgainUpTo(current);
        } else {
            while (lastId < current) {
                List<Struct> events = eventsAfter(lastId, (int) Math.min(BATCH, current - lastId));
                if (!apply(events, event -> true) || events.isEmpty()) {
                    skipTo(current);
                }
            }
        }
    }

    private void readAgainUpTo(long current) throws IOException {
        long now = ticker.read();
        while (recentIds.size() > MOST_OVERLAPPING_IDS
                || (recentIds.size() > 1 && now - recentIds.firstEntry().getValue() > OVERLAP_NANOS)) {
            recentIds.pollFirstEntry();
        }
        Multiset<HashCode> seen = HashMultiset.create();
        List<Struct> events = eventsAfter(recentIds.firstKey() - 1, 0);
        boolean complete = apply(events, event -> {
            HashCode fingerprint =
                    Hashing.murmur3_128().hashBytes(event.toValue().bytes());
            return seen.add(fingerprint, 1) >= recentEvents.count(fingerprint);
        });
        events.forEach(event -> recentIds.putIfAbsent(idOf(event), now));
        recentEvents = seen;
        if (!complete || lastId < current) {
            skipTo(Math.max(current, lastId));
        }
    }

    /** Returns false at a gap, which means that events were purged before they were read. */
    private boolean apply(List<Struct> events, Predicate<Struct> isNew) {
        for (Struct event : events) {
            if (idOf(event) > lastId + 1 || (!idsRepeat && idOf(event) <= lastId)) {
                return false;
            } else if (isNew.test(event)) {
                stamps.changed(EventScopes.of(event));
            }
            lastId = Math.max(lastId, idOf(event));
        }
        return true;
    }

    private void skipTo(long id) {
        stamps.changedEverything();
        lastId = id;
        recentIds.tailMap(id, false).clear();
        recentIds.putIfAbsent(id, ticker.read());
        recentIds.headMap(id - MOST_OVERLAPPING_IDS, true).clear();
    }

    private List<Struct> eventsAfter(long id, int max) throws IOException {
        Struct request = Struct.EMPTY.with(1, Value.i64(id)).with(2, Value.i32(max));
        return metastore
                .result("get_next_notification", MetastoreClient.asOnlyArgument(request))
                .struct(0)
                .structs(1)
                .toList();
    }

    private static long idOf(Struct event) {
        return event.number(1, TType.I64).orElse(Long.MAX_VALUE);
    }
}
