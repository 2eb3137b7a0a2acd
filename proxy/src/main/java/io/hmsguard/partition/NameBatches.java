package io.hmsguard.partition;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.thrift.protocol.TType;

/**
 * A long list of names, cut into batches and kept on disk. A batch ends where a name's hash says so, not at a fixed
 * count. So when a changed table is listed again, most batches come out as before and need not be fetched again.
 */
final class NameBatches {
    /** Batches of 1,000 cost the metastore's database three times as much in all as batches of 300. */
    static final int LARGEST = 300;

    /** One batch: its identity, and where its encoded list of names lies in the spool. */
    record Batch(HashCode fingerprint, int names, long start, long end) {}

    private final SpoolSpace.Spool spool;
    private final int largest;
    private final List<Batch> batches = new ArrayList<>();
    private final List<Value> open = new ArrayList<>();
    private long names;

    NameBatches(SpoolSpace.Spool spool, int largest) {
        this.spool = spool;
        this.largest = largest;
    }

    void add(ByteBuffer name) throws IOException {
        names++;
        open.add(Value.binary(name));
        boolean boundary = open.size() > largest / 2 && NameHash.of(name) % Math.max(1, largest / 4) == 0;
        if (boundary || open.size() == largest) {
            cut();
        }
    }

    long names() {
        return names;
    }

    List<Batch> finish() throws IOException {
        if (!open.isEmpty()) {
            cut();
        }
        return batches;
    }

    private void cut() throws IOException {
        Value list = Value.list(TType.STRING, open);
        long start = spool.size();
        spool.write(list.bytes());
        batches.add(new Batch(Hashing.murmur3_128().hashBytes(list.bytes()), open.size(), start, spool.size()));
        open.clear();
    }

    Value read(Batch batch) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate((int) (batch.end - batch.start));
        spool.copy(batch.start, batch.end, bytes::put);
        return new Value(TType.LIST, bytes.flip());
    }
}
