package io.hmsguard.split;

import com.google.common.hash.HashCode;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.split.NameBatches.Batch;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Fetches a split listing's batches into its spool, one or a few to a call, and remembers them from pass to pass. */
final class BatchFetcher {
    /** One call's batches, and its partitions' place in the spool. It is settled unless the table changed under it. */
    record Extent(List<HashCode> batches, List<ListingRows.RowRun> runs, boolean settled) {
        int partitions() {
            return runs.stream().mapToInt(ListingRows.RowRun::rows).sum();
        }
    }

    private final SplitRead read;
    private final ListingRows rows;
    private final long largestCall;
    private final boolean namesAreStored;
    private final CallSizer sizer = new CallSizer();
    private final Map<HashCode, Extent> byFirstBatch = new HashMap<>();
    private long bytesPerPartition;

    BatchFetcher(SplitRead read, ListingRows rows, long largestCall, long bytesPerPartition, boolean namesAreStored) {
        this.read = read;
        this.rows = rows;
        this.largestCall = largestCall;
        this.bytesPerPartition = bytesPerPartition;
        this.namesAreStored = namesAreStored;
    }

    List<Extent> fetchAll(NameBatches names) throws IOException {
        List<Extent> extents = new ArrayList<>();
        List<Batch> batches = names.finish();
        for (int done = 0; done < batches.size(); ) {
            Extent extent = fetchFirst(batches.subList(done, batches.size()), names);
            byFirstBatch.put(extent.batches.get(0), extent);
            extents.add(extent);
            done += extent.batches.size();
        }
        return extents;
    }

    private Extent fetchFirst(List<Batch> left, NameBatches names) throws IOException {
        Extent earlier = byFirstBatch.get(left.get(0).fingerprint());
        if (earlier != null) {
            List<Batch> asBefore = left.subList(0, Math.min(earlier.batches.size(), left.size()));
            if (fingerprints(asBefore).equals(earlier.batches)) {
                return earlier.settled ? earlier : fetchAgain(earlier, asBefore, names);
            }
        }
        List<Batch> run = nextRun(left);
        try {
            return fetch(run, names);
        } catch (MetastoreError e) {
            if (run.size() == 1) {
                throw e;
            }
            sizer.keepSmall(); // the metastore may have a limit of its own
            return fetch(run.subList(0, 1), names);
        }
    }

    /** The call ends where a call of an earlier pass began, so that the calls after a change line up with those again. */
    private List<Batch> nextRun(List<Batch> left) {
        int room = (sizer.nextIsLarge() ? read.rowsPerBatch(bytesPerPartition, largestCall) : 0)
                - left.get(0).names();
        int end = 1;
        for (; end < left.size(); end++) {
            room -= left.get(end).names();
            if (room < 0 || byFirstBatch.containsKey(left.get(end).fingerprint())) {
                break;
            }
        }
        return left.subList(0, end);
    }

    private Extent fetchAgain(Extent earlier, List<Batch> run, NameBatches names) throws IOException {
        Extent now = fetch(run, names);
        if (now.settled || now.partitions() != earlier.partitions()) {
            return now;
        }
        // A batch that is equally short twice has names that a filter hook hides from the whole listing as well.
        Unsplittable.unless(namesAreStored, "its partitions may be stored under other names");
        return new Extent(now.batches, now.runs, true);
    }

    private Extent fetch(List<Batch> run, NameBatches names) throws IOException {
        int asked = NameBatches.namesIn(run);
        Value named = names.read(run);
        long start = read.bytes();
        long sent = read.busyNanos();
        List<ListingRows.RowRun> runs = rows.fetch(read.nextBatch(asked * bytesPerPartition, asked), named);
        sizer.record(asked, read.busyNanos() - sent);
        bytesPerPartition = Math.max(bytesPerPartition, (read.bytes() - start) / asked);
        int partitions = runs.stream().mapToInt(ListingRows.RowRun::rows).sum();
        return new Extent(fingerprints(run), runs, partitions == asked);
    }

    private static List<HashCode> fingerprints(List<Batch> run) {
        return run.stream().map(Batch::fingerprint).toList();
    }
}
