package io.hmsguard.partition;

import io.hmsguard.metastore.BatchRequest;
import io.hmsguard.metastore.Listing;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.Selection;
import io.hmsguard.partition.BatchFetcher.Extent;
import io.hmsguard.wire.Sink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One giant listing, fetched as names and small batches, and put together into the reply that the metastore would have
 * given. The partitions' bytes go to disk untouched. The client gets nothing until all are there, because a reply's
 * first bytes state its length, and because a failure halfway must be a clean error.
 *
 * <p>A batch that comes back short means that the table has changed: a partition may have been renamed into a part of
 * the list already fetched. So the names are listed again, until one pass finds every batch whole.
 */
final class PacedListing implements AutoCloseable {
    private static final int MAX_PASSES = 5;

    /** The table changed during every pass. */
    static final class KeepsChanging extends IOException {
        KeepsChanging() {
            super("its partitions kept being dropped or renamed during " + MAX_PASSES + " attempts to read them");
        }
    }

    private final Listing listing;
    private final MetastoreClient metastore;
    private final LoadAdmission admission;
    private final long limit;
    private final Services services;
    private SpoolSpace.@Nullable Spool opened;
    private List<Extent> reply = List.of();

    PacedListing(Listing listing, long limit, MetastoreClient metastore, LoadAdmission admission, Services services) {
        this.listing = listing;
        this.metastore = metastore;
        this.admission = admission;
        this.limit = limit;
        this.services = services;
    }

    /** Returns false if the listing cannot be split exactly, and must run whole. */
    boolean fetch() throws IOException {
        Optional<NameFilter> filter = NameFilter.of(listing.selector());
        if (filter.isEmpty() || listing.selection().max() == 0) {
            return false;
        }
        Optional<BatchRequest> request = BatchRequest.of(listing, metastore);
        if (request.isEmpty()) {
            return false;
        }
        BatchFetcher fetcher = new BatchFetcher(request.get(), limit, metastore, admission, spool(), services.ticker());
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            NameBatches names = new NameBatches(spool(), (int) Math.min(NameBatches.LARGEST, limit));
            if (!list(filter.get(), names)) {
                return false;
            }
            reply = fetcher.fetchAll(names);
            if (reply.stream().allMatch(Extent::settled)) {
                return true;
            }
        }
        throw new KeepsChanging();
    }

    /** Not before it is needed, since a call that runs whole must not fail for want of it. */
    private SpoolSpace.Spool spool() throws IOException {
        if (opened == null) {
            opened = services.spools().open();
        }
        return opened;
    }

    private boolean list(NameFilter filter, NameBatches batches) throws IOException {
        Selection selection = listing.selection();
        boolean[] sure = {true};
        ReplyShape.Rows rows = (reader, type, count) -> {
            for (int i = 0; i < count; i++) {
                ByteBuffer name = reader.readShortBinary();
                NameFilter.Answer answer = filter.test(name);
                sure[0] &= answer != NameFilter.Answer.UNSURE;
                if (answer == NameFilter.Answer.YES && batches.names() < selection.atMost()) {
                    batches.add(name);
                }
            }
        };
        // Millions of names are a load too, and their number is not known yet.
        try (LoadPool.Share share = admission.await(Long.MAX_VALUE)) {
            metastore.sortedNames(selection.table(), rows);
        }
        // With no names the table may be gone, and each method has its own way of saying so.
        return sure[0] && batches.names() > 0;
    }

    int partitions() {
        return reply.stream().mapToInt(Extent::partitions).sum();
    }

    void sendTo(Sink client) throws IOException {
        ReplyShape shape = listing.method().reply();
        client.write(shape.opening(listing.header(), partitions()));
        for (Extent extent : reply) {
            spool().copy(extent.start(), extent.end(), client);
        }
        client.write(shape.closing());
    }

    @Override
    public void close() throws IOException {
        if (opened != null) {
            opened.close();
        }
    }
}
