package io.hmsguard.wire;

import java.nio.ByteBuffer;
import org.apache.thrift.protocol.TType;

/**
 * Skips structs that lie whole in a buffer, without the bookkeeping that a refill needs. It leaves any struct that is
 * cut off, too deep or malformed to {@link WireReader}'s slower walk.
 */
final class FastSkipper {
    /** No header is longer, so one that starts this far from the buffer's end can be read without a check. */
    private static final int HEADROOM = 10;

    private static final int GAVE_UP = Integer.MAX_VALUE;
    private static final int SHORTEST_LIST_COMPARED = 3;

    private final ByteBuffer bytes;
    private final int last;

    // A listing repeats the same columns for each partition, and comparing their bytes is quicker than walking them.
    private ByteBuffer knownList = ByteBuffer.allocate(0);
    private int knownCount = -1;
    private int knownLevels;

    FastSkipper(ByteBuffer bytes, int limit) {
        this.bytes = bytes;
        // A header that is cut off reads stale bytes, but then the walk is past the limit and gives up.
        this.last = Math.min(limit - 1, bytes.capacity() - HEADROOM);
    }

    /** Returns where the struct ends, or -1. The levels bound its nesting, including the struct itself. */
    int endOfStruct(int start, int levels) {
        int end = struct(start, levels);
        return end == GAVE_UP ? -1 : end;
    }

    private int struct(int start, int levels) {
        for (int at = start; at <= last && levels > 0; ) {
            byte type = bytes.get(at);
            if (type == TType.STOP) {
                return at + 1;
            }
            at += 3;
            at = switch (type) {
                case TType.STRING -> string(at);
                case TType.STRUCT -> struct(at, levels - 1);
                case TType.LIST -> list(at, levels - 1);
                case TType.MAP -> map(at, levels - 1);
                default -> Skipper.fixedSize(type) == 0 ? GAVE_UP : at + Skipper.fixedSize(type);
            };
        }
        return GAVE_UP;
    }

    private int string(int at) {
        int length = bytes.getInt(at);
        return length < 0 || length > last - at ? GAVE_UP : at + 4 + length;
    }

    private int strings(int start, long count) {
        int at = start;
        for (long left = count; left > 0 && at != GAVE_UP; left--) {
            at = at > last ? GAVE_UP : string(at);
        }
        return at;
    }

    private int map(int at, int levels) {
        int count = bytes.getInt(at + 2);
        boolean ofStrings = bytes.get(at) == TType.STRING && bytes.get(at + 1) == TType.STRING;
        return levels > 0 && (count == 0 || (count > 0 && ofStrings)) ? strings(at + 6, 2L * count) : GAVE_UP;
    }

    private int list(int at, int levels) {
        byte type = bytes.get(at);
        int count = bytes.getInt(at + 1);
        if (count < 0 || levels <= 0) {
            return GAVE_UP;
        }
        if (count == 0 || type == TType.STRING) {
            return strings(at + 5, count);
        }
        return type == TType.STRUCT ? structs(at + 5, count, levels - 1) : GAVE_UP;
    }

    private int structs(int start, int count, int levels) {
        int length = knownList.limit();
        if (count == knownCount
                && levels == knownLevels
                && length <= last - start
                && bytes.slice(start, length).equals(knownList)) {
            return start + length;
        }
        int at = start;
        for (int left = count; left > 0 && at != GAVE_UP; left--) {
            at = struct(at, levels);
        }
        if (count >= SHORTEST_LIST_COMPARED && at != GAVE_UP) {
            knownList = bytes.slice(start, at - start);
            knownCount = count;
            knownLevels = levels;
        }
        return at;
    }
}
