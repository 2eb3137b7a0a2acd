package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.config.Caller;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableName;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Recognises an engine's retries and fallbacks after a refusal on one connection, so that they share one incident. */
final class RetryDetector {
    private static final long AT_ONCE_NANOS = Duration.ofSeconds(1).toNanos();
    /** Hive recompiles a query within tens of milliseconds, which is faster than a person can rerun it. */
    private static final long RECOMPILE_NANOS = Duration.ofMillis(500).toNanos();

    /** This allows time for a batch to be served between two halvings of the batch size. */
    private static final long HALVING_NANOS = Duration.ofSeconds(5).toNanos();

    /** A refusal. It is halved if its batch was half the size of the batch refused before it. */
    private record Refusal(TableName table, boolean byFilter, int names, boolean halved, String incident, long at) {}

    private final Ticker ticker;
    private final Recompiles recompiles;
    private @Nullable String recompiledIncident;
    private @Nullable Refusal last;
    private @Nullable TableName refusedTable;
    private boolean servedSinceRefusal;

    RetryDetector(Ticker ticker, Recompiles recompiles) {
        this.recompiles = recompiles;
        this.ticker = ticker;
    }

    IncidentTracker.RetryHint hintFor(Caller caller, ListingCall listing, boolean newScan) {
        if (last != null && (halves(last, listing) || fallsBack(last, listing))) {
            return new IncidentTracker.RetryHint.Continues(last.incident);
        }
        Optional<String> firstCompile = newScan ? recompiles.take(caller, listing.tableName()) : Optional.empty();
        if (firstCompile.isPresent()) {
            recompiledIncident = firstCompile.get();
            return new IncidentTracker.RetryHint.Continues(recompiledIncident);
        }
        return newScan || (servedSinceRefusal && listing.tableName().equals(refusedTable))
                ? IncidentTracker.RetryHint.NEW_QUERY
                : IncidentTracker.RetryHint.SAME_CALL;
    }

    /** A retry follows its refusal directly, so a whole listing that is served in between ends that query. */
    void served(ListingCall listing) {
        if (listing.unit() == ListingUnit.PARTITIONS
                && !(listing.selector() instanceof Selector.Names)
                && listing.tableName().equals(refusedTable)) {
            servedSinceRefusal = true;
        }
    }

    void refused(ListingCall listing, String incident) {
        refusedTable = listing.tableName();
        servedSinceRefusal = false;
        boolean halved = last != null && halves(last, listing);
        boolean byFilter = listing.selector() instanceof Selector.Filter;
        last = new Refusal(listing.tableName(), byFilter, names(listing), halved, incident, ticker.read());
    }

    /** Notes that Hive begins a statement. Straight after halved batches were refused, it may be the same query again. */
    void compiles(Caller caller) {
        if (last != null && last.halved && within(last, RECOMPILE_NANOS) && !last.incident.equals(recompiledIncident)) {
            recompiles.expect(caller, last.table, last.incident);
        }
        last = null;
    }

    boolean hasRefusal() {
        return last != null;
    }

    private boolean halves(Refusal before, ListingCall listing) {
        int names = names(listing);
        return before.table.equals(listing.tableName())
                && names > 0
                && names <= (before.names + 1) / 2
                && within(before, HALVING_NANOS);
    }

    /** Spark can answer a refused filter by listing everything. */
    private boolean fallsBack(Refusal before, ListingCall listing) {
        return before.table.equals(listing.tableName())
                && before.byFilter
                && listing.selector() instanceof Selector.All
                && within(before, AT_ONCE_NANOS);
    }

    private boolean within(Refusal refusal, long nanos) {
        return ticker.read() - refusal.at < nanos;
    }

    private static int names(ListingCall listing) {
        return listing.selector() instanceof Selector.Names byName
                ? byName.names().size()
                : 0;
    }
}
