package io.hmsguard.partition;

import io.hmsguard.metastore.BatchRequest;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.Selection;
import io.hmsguard.partition.BatchFetcher.Extent;
import io.hmsguard.relay.UpstreamScheduler;
import io.hmsguard.wire.Sink;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.thrift.protocol.TMessageType;
import org.jspecify.annotations.Nullable;

/**
 * One giant listing, fetched as names and small batches, and put together into the reply that the metastore would have
 * given. The partitions' bytes go to disk untouched. The client gets nothing until all are there, because a reply's
 * first bytes state its length, and because a failure halfway must be a clean error.
 *
 * <p>A batch that comes back short means that the table has changed: a partition may have been renamed into a part of
 * the list already fetched. So the names are listed again, until one pass finds every batch whole.
 */
final class PacedListing implements Closeable {
    private static final int MAX_PASSES = 5;

    static final class TableKeepsChanging extends IOException {
        TableKeepsChanging() {
            super("its partitions kept being dropped or renamed during " + MAX_PASSES + " attempts to read them");
        }
    }

    private final ListingCall listing;
    private final MetastoreClient metastore;
    private final LoadAdmission admission;
    private final long limit;
    private final SpoolSpace spools;
    private SpoolSpace.@Nullable Spool opened;
    private List<Extent> extents = List.of();

    PacedListing(
            ListingCall listing, long limit, MetastoreClient metastore, LoadAdmission admission, SpoolSpace spools) {
        this.listing = listing;
        this.metastore = metastore;
        this.admission = admission;
        this.limit = limit;
        this.spools = spools;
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
        BatchFetcher fetcher =
                new BatchFetcher(request.get(), limit, metastore, admission, spool(), admission.ticker());
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            NameBatches names = new NameBatches(spool(), (int) Math.min(NameBatches.LARGEST, limit));
            if (!list(filter.get(), names)) {
                return false;
            }
            extents = fetcher.fetchAll(names);
            if (extents.stream().allMatch(Extent::settled)) {
                return true;
            }
        }
        throw new TableKeepsChanging();
    }

    /** Opens the spool on first use, because a call that runs whole must not fail on a full disk. */
    private SpoolSpace.Spool spool() throws IOException {
        if (opened == null) {
            opened = spools.open();
        }
        return opened;
    }

    private boolean list(NameFilter filter, NameBatches batches) throws IOException {
        Selection selection = listing.selection();
        boolean[] sure = {true};
        ReplyShape.Rows rows = (reader, type, count) -> {
            for (int i = 0; i < count; i++) {
                ByteBuffer name = reader.readShortBinary();
                NameFilter.NameMatch answer = filter.test(name);
                sure[0] &= answer != NameFilter.NameMatch.UNSURE;
                if (answer == NameFilter.NameMatch.YES && batches.names() < selection.atMost()) {
                    batches.add(name);
                }
            }
        };
        // Listing millions of names loads the metastore too. Their number is unknown, so this takes the largest share.
        try (UpstreamScheduler.Share share = admission.await(Long.MAX_VALUE)) {
            metastore.sortedNames(selection.table(), rows);
        }
        // A listing with no names runs whole, since the table may be gone and each method has its own error for that.
        return sure[0] && batches.names() > 0;
    }

    int partitions() {
        return extents.stream().mapToInt(Extent::partitions).sum();
    }

    Reply reply() {
        return new Reply.Streamed(
                listing.header().withType(TMessageType.REPLY), Outcome.SUCCESS, (client, copier) -> sendTo(client));
    }

    private void sendTo(Sink client) throws IOException {
        ReplyShape shape = listing.replyShape();
        client.write(shape.opening(listing.header(), partitions()));
        for (Extent extent : extents) {
            spool().copy(extent.start(), extent.end(), client);
        }
        client.write(shape.closing());
    }

    @Override
    public void close() throws IOException {
        if (opened != null) {
            opened.close();
            opened = null;
        }
    }
}
