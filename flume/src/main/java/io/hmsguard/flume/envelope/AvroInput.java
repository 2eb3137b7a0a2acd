package io.hmsguard.flume.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;

/** Avro's primitives from an array. Avro's own decoder allocates whatever a length claims; this checks it first. */
final class AvroInput {
    /** The bytes are not what was asked for. */
    static final class Malformed extends Exception {
        Malformed(String problem) {
            super(problem, null, false, false);
        }
    }

    private final byte[] bytes;
    private final CharsetDecoder utf8 = UTF_8.newDecoder();
    private int position;

    AvroInput(byte[] bytes) {
        this.bytes = bytes;
    }

    int position() {
        return position;
    }

    int remaining() {
        return bytes.length - position;
    }

    void skip(int count) throws Malformed {
        if (count < 0) {
            throw new Malformed("a length is negative");
        } else if (count > remaining()) {
            throw new Malformed("it ends early, needing " + count + " bytes where " + remaining() + " remain");
        }
        position += count;
    }

    int readByte() throws Malformed {
        skip(1);
        return bytes[position - 1] & 0xff;
    }

    int readInt() throws Malformed {
        return (int) readZigZag(Integer.SIZE);
    }

    long readLong() throws Malformed {
        return readZigZag(Long.SIZE);
    }

    private long readZigZag(int bits) throws Malformed {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            int next = readByte();
            if (bits - shift <= 7 && next >>> (bits - shift) != 0) {
                throw new Malformed("a number does not fit in " + bits + " bits");
            }
            value |= (long) (next & 0x7f) << shift;
            if (next < 0x80) {
                return (value >>> 1) ^ -(value & 1);
            }
        }
    }

    byte[] readFixed(int count) throws Malformed {
        skip(count);
        return copyFrom(position - count);
    }

    byte[] readBytes() throws Malformed {
        return readFixed(readInt());
    }

    String readString() throws Malformed {
        int length = readInt();
        skip(length);
        try {
            return utf8.decode(ByteBuffer.wrap(bytes, position - length, length))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new Malformed("a string is not UTF-8");
        }
    }

    /** What has been read since that position. */
    byte[] copyFrom(int start) {
        return Arrays.copyOfRange(bytes, start, position);
    }
}
