package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.Count;
import io.hmsguard.policy.PartitionLimits;
import io.hmsguard.relay.Connection;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Gets one call its share of the {@link LoadPool}. Create it when the call arrives. */
final class LoadAdmission {
    /** From the call's arrival, probes included. Trino gives up on a call after 10 seconds. */
    static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private final LoadPool pool;
    private final Connection connection;
    private final Ticker ticker;
    private final long arrival;

    LoadAdmission(LoadPool pool, Connection connection, Ticker ticker) {
        this.pool = pool;
        this.connection = connection;
        this.ticker = ticker;
        this.arrival = ticker.read();
    }

    /** Empty if the call must be refused as busy. */
    Optional<LoadPool.Share> admit(PartitionCounter counter, Count known, PartitionLimits limits) throws IOException {
        Count size = known;
        try {
            if (!size.decides(pool.largestShare()) && !pool.isUnlimited()) {
                size = counter.count(pool.largestShare());
            }
            if (size.isWithin(LoadPool.SMALL) || limits.observes() || pool.isUnlimited()) {
                return Optional.of(pool.take(size.atMost() == Count.UNBOUNDED ? size.atLeast() : size.atMost()));
            }
            Optional<LoadPool.Share> atOnce = pool.tryTake(size.atMost());
            if (atOnce.isPresent()) {
                return atOnce;
            }
            // The bound may be the whole table's. That will do while there is room, but not as a reason to wait.
            Count closer = size.exceeds(LoadPool.SMALL) ? size : counter.count(LoadPool.SMALL);
            if (closer.isWithin(LoadPool.SMALL)) {
                return Optional.of(pool.take(closer.atMost()));
            }
            size = size.cappedAt(closer.atMost());
        } catch (SizeUnknownException unknown) {
            // Every filtered query of Hive 3 is uncountable, and must not be refused as busy.
            if (unknown.reason() != SizeUnknownException.Reason.PROBE_FAILED
                    || size.isWithin(LoadPool.SMALL)
                    || limits.observes()) {
                return Optional.of(pool.take(Math.min(size.atMost(), LoadPool.SMALL)));
            }
        }
        return limits.paces() ? Optional.of(await(size.atMost())) : pool.await(size.atMost(), this::hasTimeLeft);
    }

    /** Waits for as long as the client does. */
    LoadPool.Share await(long partitions) throws IOException {
        return await(pool, partitions);
    }

    LoadPool.Share await(LoadPool from, long partitions) throws IOException {
        Optional<LoadPool.Share> share = connection.clientHasLeft()
                ? Optional.empty()
                : from.await(partitions, () -> !connection.clientHasLeft());
        return share.orElseThrow(() -> new EOFException("the client has left"));
    }

    private boolean hasTimeLeft() {
        return ticker.read() - arrival < LONGEST_WAIT.toNanos();
    }
}
