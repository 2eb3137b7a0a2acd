package io.hmsguard.partition;

import io.hmsguard.wire.Elements;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Iterator;

/**
 * The partition names of one by-name call, as a scan budget sees them.
 *
 * @param hashes of the distinct names, in the call's order
 * @param lowest the first name in alphabetical order, as a number, so that two batches have a distance
 */
@SuppressWarnings("ArrayRecordComponent") // read, never compared
record BatchOfNames(long[] hashes, BigInteger lowest, BigInteger highest) {
    /** Only this many bytes of a name count toward its alphabetical position. */
    private static final int POSITION_BYTES = 256;

    static BatchOfNames of(Elements names, long most) {
        Iterator<ByteBuffer> rest = names.binaries().iterator();
        ByteBuffer lowest = rest.hasNext() ? rest.next() : ByteBuffer.allocate(0);
        ByteBuffer highest = lowest;
        while (rest.hasNext()) {
            ByteBuffer name = rest.next();
            lowest = isBefore(name, lowest) ? name : lowest;
            highest = isBefore(highest, name) ? name : highest;
        }
        return new BatchOfNames(NameHash.distinct(names, most), position(lowest), position(highest));
    }

    int size() {
        return hashes.length;
    }

    private static boolean isBefore(ByteBuffer one, ByteBuffer other) {
        int at = one.mismatch(other);
        if (at < 0 || at == one.remaining() || at == other.remaining()) {
            return one.remaining() < other.remaining();
        }
        return Byte.compareUnsigned(one.get(one.position() + at), other.get(other.position() + at)) < 0;
    }

    private static BigInteger position(ByteBuffer name) {
        byte[] padded = new byte[POSITION_BYTES];
        name.duplicate().get(padded, 0, Math.min(POSITION_BYTES, name.remaining()));
        return new BigInteger(1, padded);
    }
}
