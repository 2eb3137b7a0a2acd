package io.hmsguard.split;

import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.Selector;
import java.io.IOException;
import java.util.List;

/**
 * Splits a listing of partitions: it lists their names, and fetches them by name in batches.
 *
 * <p>A batch that comes back short means that the table has changed: a partition may have been renamed into a part of
 * the list already fetched. So the names are listed again, until one pass finds every batch whole.
 */
public final class SplitListing {
    private static final int MAX_PASSES = 5;

    private SplitListing() {}

    /** No batch has more partitions than {@code largestBatch}. The size is what is known of the listing's. */
    public static Reply fetch(SplitRead read, Count size, long bytesPerPartition, long largestBatch)
            throws IOException {
        ListingCall listing = (ListingCall) read.call();
        Unsplittable.unless(listing.selection().max() != 0, "versions differ on a maximum of zero");
        Unsplittable.unless(
                listing.selector() instanceof Selector.Names || listing.size() <= Selector.MAX_FILTER_BYTES,
                "its filter was not read");
        ListingForm form = ListingForm.of(listing);
        NameLister lister = NameLister.of(read, listing, size);
        ListingRows rows = form.rows(read, listing);
        int largestCall = read.rowsPerBatch(bytesPerPartition, Math.min(CallSizer.LARGE, largestBatch));
        BatchFetcher fetcher = new BatchFetcher(read, rows, largestCall, bytesPerPartition, lister.hasStoredNames());
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            NameBatches names = new NameBatches(read.spool(), Math.min(NameBatches.LARGEST, largestCall));
            lister.list(names);
            // The table may be gone, and each method has its own error for that.
            Unsplittable.unless(names.names() > 0, "no partition matches");
            List<BatchFetcher.Extent> extents = fetcher.fetchAll(names);
            if (extents.stream().allMatch(BatchFetcher.Extent::settled)) {
                return read.reply(rows.body(extents.stream()
                        .flatMap(extent -> extent.runs().stream())
                        .toList()));
            }
        }
        throw new SplitFailure(
                "its partitions kept being dropped or renamed during " + MAX_PASSES + " attempts to read them");
    }
}
