package io.hmsguard.partition;

import com.google.common.base.Ticker;
import com.google.common.hash.HashCode;
import io.hmsguard.metastore.BatchRequest;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.partition.NameBatches.Batch;
import io.hmsguard.relay.UpstreamScheduler;
import io.hmsguard.wire.Struct;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Fetches a paced listing's batches into its spool, one or a few to a call, and remembers them from pass to pass. */
final class BatchFetcher {
    /** One call's batches, and its partitions' place in the spool. It is settled unless the table changed under it. */
    record Extent(List<HashCode> batches, int partitions, long start, long end, boolean settled) {}

    private final BatchRequest request;
    private final MetastoreClient metastore;
    private final LoadAdmission admission;
    private final SpoolSpace.Spool spool;
    private final Ticker ticker;
    private final long largestCall;
    private final CallSizer sizer = new CallSizer();
    private final Map<HashCode, Extent> byFirstBatch = new HashMap<>();

    BatchFetcher(
            BatchRequest request,
            long limit,
            MetastoreClient metastore,
            LoadAdmission admission,
            SpoolSpace.Spool spool,
            Ticker ticker) {
        this.request = request;
        this.largestCall = Math.min(CallSizer.LARGE, limit);
        this.metastore = metastore;
        this.admission = admission;
        this.spool = spool;
        this.ticker = ticker;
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
        long room = (sizer.nextIsLarge() ? largestCall : 0) - left.get(0).names();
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
        // A batch that is equally short twice has names that a filter hook hides from the whole listing as well.
        return now.partitions == earlier.partitions
                ? new Extent(now.batches, now.partitions, now.start, now.end, true)
                : now;
    }

    private Extent fetch(List<Batch> run, NameBatches names) throws IOException {
        int asked = NameBatches.namesIn(run);
        Struct arguments = request.arguments().apply(names.read(run));
        long start = spool.size();
        ReplyShape.Rows toDisk = (reader, type, count) -> reader.copy(spool, () -> reader.skipElements(type, count));
        try (UpstreamScheduler.Share share = admission.await(asked)) {
            long sent = ticker.read();
            int partitions = (int) metastore.list(request.method(), arguments, request.reply(), toDisk);
            sizer.record(asked, ticker.read() - sent);
            return new Extent(fingerprints(run), partitions, start, spool.size(), partitions == asked);
        }
    }

    private static List<HashCode> fingerprints(List<Batch> run) {
        return run.stream().map(Batch::fingerprint).toList();
    }
}
