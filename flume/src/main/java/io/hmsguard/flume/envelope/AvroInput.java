package io.hmsguard.flume.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;

/** Avro's primitives from an array. Avro's own decoder allocates whatever a length claims; this checks it first. */
final class AvroInput {
    /** The bytes are not a valid encoding of the expected type. */
    static final class MalformedAvroException extends Exception {
        MalformedAvroException(String problem) {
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

    void skip(int count) throws MalformedAvroException {
        if (count < 0) {
            throw new MalformedAvroException("a length is negative");
        } else if (count > remaining()) {
            throw new MalformedAvroException(
                    "it ends early, needing " + count + " bytes where " + remaining() + " remain");
        }
        position += count;
    }

    int readByte() throws MalformedAvroException {
        skip(1);
        return bytes[position - 1] & 0xff;
    }

    int readInt() throws MalformedAvroException {
        return (int) readZigZag(Integer.SIZE);
    }

    long readLong() throws MalformedAvroException {
        return readZigZag(Long.SIZE);
    }

    private long readZigZag(int bits) throws MalformedAvroException {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            int next = readByte();
            if (bits - shift <= 7 && next >>> (bits - shift) != 0) {
                throw new MalformedAvroException("a number does not fit in " + bits + " bits");
            }
            value |= (long) (next & 0x7f) << shift;
            if (next < 0x80) {
                return (value >>> 1) ^ -(value & 1);
            }
        }
    }

    byte[] readFixed(int count) throws MalformedAvroException {
        skip(count);
        return copyFrom(position - count);
    }

    byte[] readBytes() throws MalformedAvroException {
        return readFixed(readInt());
    }

    String readString() throws MalformedAvroException {
        int length = readInt();
        skip(length);
        try {
            return utf8.decode(ByteBuffer.wrap(bytes, position - length, length))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new MalformedAvroException("a string is not UTF-8");
        }
    }

    /** Returns the bytes that have been read since that position. */
    byte[] copyFrom(int start) {
        return Arrays.copyOfRange(bytes, start, position);
    }
}
