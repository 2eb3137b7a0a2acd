package io.hmsguard.load;

import com.google.common.math.LongMath;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.PartitionLoad;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableName;
import io.hmsguard.relay.Connection;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/** Estimates what a call that loads partitions, or lists their names, takes from the metastore. */
record PartitionCosts(KnownSizes sizes, LongSupplier maxInFlight) {
    /** This is an ordinary partition of about 50 columns. */
    private static final long USUAL_WIDTH = 2048;

    /** A table is sampled before the first read that may have more partitions than this. */
    private static final long UNSAMPLED_PARTITIONS = 100;

    /** One odd partition must not set its table's width. */
    private static final long PARTITIONS_TO_LEARN_FROM = 16;

    /** The metastore counts up to this number by a listing of names, which is cheap on any table. */
    private static final long CHEAP_COUNT = MetastoreClient.LARGEST_MAX - 1;

    /** Bounds the number of partitions if nothing has yet, and returns the bytes of one. */
    long width(PartitionLoad load, LoadPolicy policy) throws IOException {
        if (load.known().atMost() == Count.UNBOUNDED
                && (policy.limitsBytes() || maxInFlight.getAsLong() != Values.UNLIMITED)) {
            load.count(CHEAP_COUNT);
        }
        TableName table = load.selection().table().name();
        OptionalLong sampled = sizes.get(KnownSizes.SizeOf.SAMPLED_PARTITION, table);
        if (sampled.isEmpty() && policy.limitsBytes() && !load.known().isWithin(UNSAMPLED_PARTITIONS)) {
            sampled = load.sampleWidth();
            sampled.ifPresent(bytes -> sizes.learn(KnownSizes.SizeOf.SAMPLED_PARTITION, table, bytes));
        }
        return LongStream.concat(sampled.stream(), sizes.get(KnownSizes.SizeOf.PARTITION, table).stream())
                .max()
                .orElse(USUAL_WIDTH);
    }

    void learnWidth(PartitionLoad load, long replyBytes) {
        long rows = load.rowsServed().orElse(0);
        if (rows >= PARTITIONS_TO_LEARN_FROM) {
            sizes.learn(KnownSizes.SizeOf.PARTITION, load.selection().table().name(), replyBytes / rows);
        }
    }

    /** Returns whether the call loads more bytes than one reply should hold. A list of names is taken at its word. */
    boolean isTooLarge(PartitionLoad load, long width, LoadPolicy policy) throws IOException {
        long most = policy.largestWholeRead() / width;
        if (!policy.limitsBytes()) {
            return false;
        }
        return isByName(load) ? !load.known().isWithin(most) : load.count(most).exceeds(most);
    }

    /** Returns the cost of the call if it runs whole. */
    Cost ofPartitions(Call call, PartitionLoad load, long width, LoadPolicy policy, Connection connection)
            throws IOException {

        if (!isByName(load) && maxInFlight.getAsLong() != Values.UNLIMITED) {
            load.count(maxInFlight.getAsLong() / 2);
        }
        Cost cost = cost(call, load, width);
        if (cost.isSmall() || load.known().isExact() || isByName(load) || connection.hasRoomFor(cost)) {
            return cost;
        }
        // The bound may be the size of the whole table, so the call is counted more closely before it waits.
        load.count(Math.min(Cost.SMALL_PARTITIONS, load.known().atMost() - 1));
        return cost(call, load, width);
    }

    private static Cost cost(Call call, PartitionLoad load, long width) {
        long partitions = load.known().atMost();
        long bytes = LongMath.saturatedAdd(call.size(), LongMath.saturatedMultiply(partitions, width));
        if (load.isUncountable()) {
            // Every filtered query of Hive 3 is uncountable, and most are narrow, so none is refused as busy.
            return new Cost(bytes, Math.min(partitions, Cost.SMALL_PARTITIONS), false, true);
        }
        return new Cost(bytes, partitions, !load.isObserved(), load.isPatient());
    }

    private static boolean isByName(PartitionLoad load) {
        return load.selection().selector() instanceof Selector.Names;
    }

    /** A table is counted before the first listing of all its names, since a few such lists can fill a heap. */
    long ofNames(PartitionLoad load, LoadPolicy policy) throws IOException {
        long byRequest = LongMath.saturatedMultiply(load.known().atMost(), Cost.BYTES_PER_NAME);
        OptionalLong learned =
                sizes.get(kindOfNames(load), load.selection().table().name());
        if (learned.isPresent() || kindOfNames(load) != KnownSizes.SizeOf.ALL_NAMES || !policy.limitsBytes()) {
            return Math.min(byRequest, learned.orElse(0));
        }
        Count names = load.count(CHEAP_COUNT);
        // Any larger limit has the metastore count the table.
        names = names.exceeds(CHEAP_COUNT) ? load.count(Integer.MAX_VALUE) : names;
        return LongMath.saturatedMultiply(names.atMost(), Cost.BYTES_PER_NAME);
    }

    void learnNames(PartitionLoad load) {
        load.rowsServed()
                .ifPresent(rows ->
                        sizes.learn(kindOfNames(load), load.selection().table().name(), rows * Cost.BYTES_PER_NAME));
    }

    private static KnownSizes.SizeOf kindOfNames(PartitionLoad load) {
        Selection selection = load.selection();
        return selection.selector() instanceof Selector.All && selection.atMost() == Selection.NO_MAX
                ? KnownSizes.SizeOf.ALL_NAMES
                : KnownSizes.SizeOf.SOME_NAMES;
    }
}
