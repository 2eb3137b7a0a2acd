package io.hmsguard.wire;

import java.nio.ByteBuffer;
import org.apache.thrift.protocol.TType;

/** Finds where a value ends, in bytes that {@link WireReader} has already checked. */
final class Skipper {
    private final ByteBuffer bytes;

    Skipper(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** Returns the size of every value of that type, or 0 if it varies or the type is unknown. */
    static int fixedSize(byte type) {
        return switch (type) {
            case TType.BOOL, TType.BYTE -> 1;
            case TType.I16 -> 2;
            case TType.I32 -> 4;
            case TType.I64, TType.DOUBLE -> 8;
            case TType.UUID -> 16;
            default -> 0;
        };
    }

    int endOf(byte type, int start) {
        int at = start;
        switch (type) {
            case TType.STRING -> at += 4 + bytes.getInt(start);
            case TType.STRUCT -> {
                while (bytes.get(at) != TType.STOP) {
                    at = endOf(bytes.get(at), at + 3);
                }
                at++;
            }
            case TType.LIST, TType.SET -> {
                at += 5;
                for (int left = bytes.getInt(start + 1); left > 0; left--) {
                    at = endOf(bytes.get(start), at);
                }
            }
            case TType.MAP -> {
                at += 6;
                for (int left = bytes.getInt(start + 2); left > 0; left--) {
                    at = endOf(bytes.get(start + 1), endOf(bytes.get(start), at));
                }
            }
            default -> at += fixedSize(type);
        }
        return at;
    }
}
