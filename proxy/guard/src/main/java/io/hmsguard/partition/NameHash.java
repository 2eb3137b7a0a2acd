package io.hmsguard.partition;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongHashSet;
import com.google.common.hash.Hashing;
import io.hmsguard.wire.Elements;
import java.nio.ByteBuffer;
import java.util.Iterator;

/** Partition names as 64-bit hashes, for counting. A collision miscounts by one; no reply depends on it. */
final class NameHash {
    private NameHash() {}

    static long of(ByteBuffer name) {
        byte[] bytes = new byte[name.remaining()];
        name.duplicate().get(bytes);
        return Hashing.farmHashFingerprint64().hashBytes(bytes).asLong();
    }

    /** Returns the hashes of the distinct names in their order, up to the given number. */
    static long[] distinct(Elements names, long most) {
        LongHashSet seen = new LongHashSet();
        LongArrayList inOrder = new LongArrayList();
        for (Iterator<ByteBuffer> rest = names.binaries().iterator(); rest.hasNext() && seen.size() < most; ) {
            long hash = of(rest.next());
            if (seen.add(hash)) {
                inOrder.add(hash);
            }
        }
        return inOrder.toArray();
    }
}
