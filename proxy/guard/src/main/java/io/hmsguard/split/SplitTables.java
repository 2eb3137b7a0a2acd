package io.hmsguard.split;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Splits a read of many tables by name. The metastore reads them in batches too, but holds them all until it replies.
 * This makes the very batches that it would, so that the tables come in the same order.
 */
public final class SplitTables {
    /** This is the default of {@code metastore.batch.retrieve.max}. */
    public static final int USUAL_BATCH = 300;

    private static final int NAMES = 2;
    private static final int PATTERN = 8;

    /** No database has so many tables, and a set of more names would take much of the guard's heap. */
    private static final int MOST_NAMES = 1_000_000;

    private SplitTables() {}

    /** Returns the struct that has the database in field 1. */
    public static Struct requestOf(Call call) {
        return isWrapped(call) ? call.arguments().struct(1) : call.arguments();
    }

    public static Optional<Elements> namesIn(Call call) {
        return requestOf(call).list(NAMES);
    }

    public static Optional<String> patternIn(Call call) {
        return requestOf(call).string(PATTERN);
    }

    private static boolean isWrapped(Call call) {
        return call.method().is("get_table_objects_by_name_req");
    }

    public static Reply fetch(SplitRead read, long bytesPerTable) throws IOException {
        Call call = read.call();
        Elements names = namesIn(call).orElseThrow();
        Integer batchSize =
                Ints.tryParse(read.metastore().setting("hive.metastore.batch.retrieve.max", "" + USUAL_BATCH));
        if (batchSize == null || batchSize < 1 || names.size() <= batchSize || names.size() > MOST_NAMES) {
            throw new Unsplittable("the metastore reads them in one batch");
        }
        // The metastore removes repeats with this very expression, which decides their order.
        List<String> distinct = new ArrayList<>(new HashSet<>(names.strings()
                .map(name -> name.trim().toLowerCase(Locale.ROOT))
                .toList()));
        Unsplittable.unless(!distinct.isEmpty(), "its names are not text");
        Struct request = requestOf(call).without(NAMES);
        ReplyShape shape = isWrapped(call) ? ReplyShape.WRAPPED_LIST : ReplyShape.LIST;
        long width = bytesPerTable;
        long tables = 0;
        for (List<String> batch : Lists.partition(distinct, batchSize)) {
            Struct named = request.with(NAMES, Value.strings(batch));
            long before = read.bytes();
            try {
                tables += read.nextBatch(batch.size() * width, 0)
                        .list(
                                call.method().name(),
                                isWrapped(call) ? MetastoreClient.asOnlyArgument(named) : named,
                                shape,
                                read.toSpool());
            } catch (MetastoreError e) {
                return read.replyWith(e);
            }
            width = Math.max(width, (read.bytes() - before) / batch.size());
        }
        return read.replyWithList(shape, (int) tables);
    }
}
