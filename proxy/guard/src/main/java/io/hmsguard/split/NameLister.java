package io.hmsguard.split;

import com.google.common.math.LongMath;
import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.Selector;
import io.hmsguard.wire.Struct;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Lists the names of a listing's partitions, in the order in which the listing returns them. */
interface NameLister {

    void list(NameBatches into) throws IOException;

    /** Returns whether the names are the metastore's own, and not made from values. */
    default boolean hasStoredNames() {
        return true;
    }

    static NameLister of(SplitRead read, ListingCall listing, Count size) throws IOException {
        if (listing.method().is(Projections.METHOD) || listing.selector() instanceof Selector.Filter) {
            return FilterNames.of(read, listing, size);
        } else if (listing.selector() instanceof Selector.Expression expression) {
            return byExpression(read, listing.selection(), expression.request(), size);
        }
        NameFilter filter = NameFilter.of(listing.selector())
                .orElseThrow(() -> new Unsplittable("only the metastore can match it"));
        return into -> fromAllNames(costly(read, size, Cost.BYTES_PER_NAME), listing.selection(), filter, into);
    }

    /** The table may be far larger than the selection, so its names never count for less than several batches. */
    static MetastoreClient costly(SplitRead read, Count size, long bytesPerName) {
        return read.metastore(
                Math.max(4 * read.batchBytes(), LongMath.saturatedMultiply(size.atMost(), bytesPerName)), 0);
    }

    private static void fromAllNames(
            MetastoreClient metastore, Selection selection, NameFilter filter, NameBatches into) throws IOException {
        boolean[] sure = {true};
        metastore.sortedNames(selection.table(), (reader, type, count) -> {
            for (int i = 0; i < count; i++) {
                ByteBuffer name = reader.readShortBinary();
                NameFilter.NameMatch answer = filter.test(name);
                sure[0] &= answer != NameFilter.NameMatch.UNSURE;
                if (answer == NameFilter.NameMatch.YES && into.names() < selection.atMost()) {
                    into.add(name);
                }
            }
        });
        Unsplittable.unless(sure[0], "versions differ on what its spec matches");
    }

    /**
     * The metastore ignores the maximum of an expression that it cannot turn into SQL. The reply to such a one also says
     * whether any partition's match was unknown, which no list of names shows.
     */
    private static NameLister byExpression(SplitRead read, Selection selection, Struct request, Count size)
            throws IOException {
        Unsplittable.unless(
                read.metastore().isHive4OrLater(selection.table()), "only Hive 4 lists an expression's names");
        Unsplittable.unless(
                costly(read, size, Cost.BYTES_PER_NAME).countByExpression(request, 1) == 1,
                "the metastore evaluates it outside SQL");
        Struct arguments = MetastoreClient.asOnlyArgument(request.without(7));
        return into -> costly(read, size, Cost.BYTES_PER_NAME)
                .list("get_partition_names_req", arguments, ReplyShape.NAMES, (reader, type, count) -> {
                    for (int i = 0; i < count; i++) {
                        into.add(reader.readShortBinary());
                    }
                });
    }
}
