package io.hmsguard.split;

import com.google.common.io.ByteSource;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.wire.Spool;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.thrift.protocol.TType;

/** How a listing's partitions are fetched by name, and put together into its reply. */
interface ListingRows {
    /** Consecutive rows in the spool. A reply that is one list has only group 0. */
    record RowRun(int group, int rows, long start, long end) {}

    /** Appends the partitions with these names to the spool. */
    List<RowRun> fetch(MetastoreClient metastore, Value names) throws IOException;

    /** Returns the parts of the reply's body. */
    List<ByteSource> body(List<RowRun> runs) throws IOException;

    /** Returns an encoded list of the runs' rows. */
    static List<ByteSource> list(Spool spool, List<RowRun> runs) {
        List<ByteSource> parts = new ArrayList<>();
        parts.add(Value.source(Value.listHeader(
                TType.STRUCT, runs.stream().mapToInt(RowRun::rows).sum())));
        runs.forEach(run -> parts.add(spool.slice(run.start, run.end)));
        return parts;
    }
}
