package io.hmsguard.partition;

import com.google.common.hash.HashCode;
import io.hmsguard.metastore.BatchRequest;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.partition.NameBatches.Batch;
import io.hmsguard.relay.UpstreamScheduler;
import io.hmsguard.wire.Struct;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Fetches a paced listing's batches into its spool. A later pass reuses the batches that have not changed. */
final class BatchFetcher {
    /** Where one batch's partitions lie in the spool. It is not settled if the table changed during the fetch. */
    record Extent(int partitions, long start, long end, boolean settled) {}

    private final BatchRequest request;
    private final MetastoreClient metastore;
    private final LoadAdmission admission;
    private final SpoolSpace.Spool spool;
    private final Map<HashCode, Extent> fetched = new HashMap<>();

    BatchFetcher(BatchRequest request, MetastoreClient metastore, LoadAdmission admission, SpoolSpace.Spool spool) {
        this.request = request;
        this.metastore = metastore;
        this.admission = admission;
        this.spool = spool;
    }

    List<Extent> fetchAll(NameBatches names) throws IOException {
        List<Extent> extents = new ArrayList<>();
        for (Batch batch : names.finish()) {
            Extent earlier = fetched.get(batch.fingerprint());
            Extent extent = earlier != null && earlier.settled ? earlier : fetch(batch, names, earlier);
            fetched.put(batch.fingerprint(), extent);
            extents.add(extent);
        }
        return extents;
    }

    private Extent fetch(Batch batch, NameBatches names, @Nullable Extent earlier) throws IOException {
        Struct arguments = request.arguments().apply(names.read(batch));
        long start = spool.size();
        ReplyShape.Rows toDisk = (reader, type, count) -> reader.copy(spool, () -> reader.skipElements(type, count));
        try (UpstreamScheduler.Share share = admission.await(batch.names())) {
            int partitions = (int) metastore.list(request.method(), arguments, request.reply(), toDisk);
            // If a batch is equally short twice, a filter hook hides the missing partitions from any listing.
            boolean settled = partitions == batch.names() || (earlier != null && partitions == earlier.partitions);
            return new Extent(partitions, start, spool.size(), settled);
        }
    }
}
