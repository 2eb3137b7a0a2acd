package io.hmsguard.split;

import com.google.common.io.ByteSource;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** The rows of a reply that has all its partitions in one list, between these bytes. */
record PlainRows(SplitRead read, BatchRequest request, ByteBuffer before, ByteBuffer after) implements ListingRows {
    @Override
    public List<RowRun> fetch(MetastoreClient metastore, Value names) throws IOException {
        long start = read.bytes();
        long rows = metastore.list(request.method(), request.arguments().apply(names), request.reply(), read.toSpool());
        return List.of(new RowRun(0, (int) rows, start, read.bytes()));
    }

    @Override
    public List<ByteSource> body(List<RowRun> runs) {
        List<ByteSource> parts = ListingRows.list(read.spool(), runs);
        parts.add(0, Value.source(before));
        parts.add(Value.source(after));
        return parts;
    }
}
