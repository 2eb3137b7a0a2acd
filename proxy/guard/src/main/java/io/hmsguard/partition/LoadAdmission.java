package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.Count;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.UpstreamScheduler;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Gets one connection's calls their share of {@code max-in-flight}. */
final class LoadAdmission {
    /** Reads of up to this many partitions never wait. */
    static final long SMALL = 1000;

    /** The wait counts from the call's arrival and includes its probes, because Trino gives up after 10 seconds. */
    static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private final UpstreamScheduler.Lane pool;
    private final UpstreamScheduler.Lane uncounted;
    private final Connection connection;
    private final Ticker ticker;
    private long arrival;

    /** The pool bounds the partitions in flight. The other lane lets one uncountable call run at a time. */
    LoadAdmission(UpstreamScheduler.Lane pool, UpstreamScheduler.Lane uncounted, Connection connection, Ticker ticker) {
        this.pool = pool;
        this.uncounted = uncounted;
        this.connection = connection;
        this.ticker = ticker;
    }

    Ticker ticker() {
        return ticker;
    }

    void callArrives() {
        arrival = ticker.read();
    }

    /** Returns empty if the call must be refused as busy. */
    Optional<UpstreamScheduler.Share> admit(PartitionCounter counter, Count known, PartitionLimits limits)
            throws IOException {
        Count size = known;
        try {
            if (!size.decides(pool.largestShare()) && !pool.isUnlimited()) {
                size = counter.count(pool.largestShare());
            }
            if (size.isWithin(SMALL) || limits.observes() || pool.isUnlimited()) {
                return Optional.of(pool.take(size.atMost() == Count.UNBOUNDED ? size.atLeast() : size.atMost()));
            }
            Optional<UpstreamScheduler.Share> atOnce = pool.tryTake(size.atMost());
            if (atOnce.isPresent()) {
                return atOnce;
            }
            // The known bound may be the size of the whole table, so the call is counted more closely before it waits.
            Count closer = size.exceeds(SMALL) ? size : counter.count(SMALL);
            if (closer.isWithin(SMALL)) {
                return Optional.of(pool.take(closer.atMost()));
            }
            size = size.cappedAt(closer.atMost());
        } catch (SizeUnknownException unknown) {
            // Every filtered query of Hive 3 is uncountable, and must not be refused as busy.
            if (unknown.reason() != Decision.Basis.PROBE_FAILED || size.isWithin(SMALL) || limits.observes()) {
                return Optional.of(pool.take(Math.min(size.atMost(), SMALL)));
            }
        }
        return limits.paces() ? Optional.of(await(size.atMost())) : pool.await(size.atMost(), this::hasTimeLeft);
    }

    /** Waits for a share for as long as the client stays connected. */
    UpstreamScheduler.Share await(long partitions) throws IOException {
        return await(pool, partitions);
    }

    /** Waits until no other call that cannot be counted is running. */
    UpstreamScheduler.Share awaitExclusiveShare() throws IOException {
        return await(uncounted, 1);
    }

    private UpstreamScheduler.Share await(UpstreamScheduler.Lane from, long partitions) throws IOException {
        Optional<UpstreamScheduler.Share> share = connection.clientHasLeft()
                ? Optional.empty()
                : from.await(partitions, () -> !connection.clientHasLeft());
        return share.orElseThrow(() -> new EOFException("the client has left"));
    }

    private boolean hasTimeLeft() {
        return ticker.read() - arrival < LONGEST_WAIT.toNanos();
    }
}
