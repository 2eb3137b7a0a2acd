package io.hmsguard.split;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.hmsguard.wire.Spool;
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
    static final int LARGEST = 300;

    record Batch(HashCode fingerprint, int names, long start, long end) {}

    private final Spool spool;
    private final int largest;
    private final List<Batch> batches = new ArrayList<>();
    private final List<ByteBuffer> open = new ArrayList<>();
    private long names;

    NameBatches(Spool spool, int largest) {
        this.spool = spool;
        this.largest = largest;
    }

    void add(ByteBuffer name) throws IOException {
        names++;
        open.add(Value.binary(name).bytes());
        boolean boundary = open.size() > largest / 2
                && Hashing.murmur3_32_fixed().hashBytes(name.duplicate()).asInt() % Math.max(1, largest / 4) == 0;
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
        ByteBuffer encoded = Value.join(open.toArray(ByteBuffer[]::new));
        HashCode fingerprint = Hashing.murmur3_128().hashBytes(encoded.duplicate());
        long start = spool.size();
        spool.write(encoded);
        batches.add(new Batch(fingerprint, open.size(), start, spool.size()));
        open.clear();
    }

    /** Returns the names of consecutive batches, as one list. */
    Value read(List<Batch> run) throws IOException {
        long start = run.get(0).start;
        long end = run.get(run.size() - 1).end;
        ByteBuffer encoded = ByteBuffer.allocate((int) (end - start));
        spool.copy(start, end, encoded::put);
        return new Value(TType.LIST, Value.join(Value.listHeader(TType.STRING, namesIn(run)), encoded.flip()));
    }

    static int namesIn(List<Batch> run) {
        return run.stream().mapToInt(Batch::names).sum();
    }
}
