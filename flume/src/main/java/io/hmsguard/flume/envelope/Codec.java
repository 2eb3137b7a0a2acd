package io.hmsguard.flume.envelope;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.tukaani.xz.BasicArrayCache;
import org.tukaani.xz.XZInputStream;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/** The codecs of Avro's specification, unpacking no further than the limit. */
enum Codec {
    NULL {
        @Override
        byte[] unpack(byte[] packed, RemainingBytes remaining) {
            return packed;
        }
    },
    DEFLATE {
        @Override
        byte[] unpack(byte[] packed, RemainingBytes remaining) throws IOException {
            Inflater inflater = new Inflater(true);
            try {
                return remaining.fillFrom(new InflaterInputStream(new ByteArrayInputStream(packed), inflater));
            } finally {
                inflater.end();
            }
        }
    },
    SNAPPY {
        @Override
        byte[] unpack(byte[] packed, RemainingBytes remaining) throws IOException, Rejection {
            byte[] body = Arrays.copyOf(packed, Math.max(0, packed.length - Integer.BYTES));
            remaining.check(Integer.toUnsignedLong(Snappy.uncompressedLength(body)));
            byte[] block = Snappy.uncompress(body);
            CRC32 checksum = new CRC32();
            checksum.update(block, 0, block.length);
            if ((int) checksum.getValue() != ByteBuffer.wrap(packed).getInt(body.length)) {
                throw new IOException("its checksum is wrong");
            }
            return block;
        }
    },
    BZIP2 {
        @Override
        byte[] unpack(byte[] packed, RemainingBytes remaining) throws IOException {
            return remaining.fillFrom(new BZip2CompressorInputStream(new ByteArrayInputStream(packed)));
        }
    },
    XZ {
        @Override
        byte[] unpack(byte[] packed, RemainingBytes remaining) throws IOException {
            // The cache saves allocating a dictionary of up to 64 MiB for each tiny block.
            return remaining.fillFrom(
                    new XZInputStream(new ByteArrayInputStream(packed), XZ_MEMORY_KIB, BasicArrayCache.getInstance()));
        }
    },
    ZSTANDARD {
        @Override
        byte[] unpack(byte[] packed, RemainingBytes remaining) throws IOException {
            return remaining.fillFrom(new ZstdCompressorInputStream(new ByteArrayInputStream(packed)));
        }
    };

    /** This much memory is enough for xz's highest level. */
    private static final int XZ_MEMORY_KIB = 65 * 1024;

    static Codec named(String name) throws Rejection {
        try {
            return valueOf(name.toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException e) {
            throw Rejection.badPayload("the container's codec must be one of "
                    + Arrays.toString(values()).toLowerCase(Locale.ROOT) + ", not \"" + name + "\"");
        }
    }

    abstract byte[] unpack(byte[] packed, RemainingBytes remaining) throws IOException, Rejection;

    /** Unpacks a block that follows so many unpacked bytes. */
    byte[] unpack(byte[] packed, int bytesBefore, MessageLimits limits) throws Rejection {
        RemainingBytes remaining = new RemainingBytes(bytesBefore, limits);
        String name = name().toLowerCase(Locale.ROOT);
        try {
            byte[] block = unpack(packed, remaining);
            remaining.check(block.length);
            return block;
        } catch (IOException | RuntimeException e) {
            throw Rejection.badPayload("the container is damaged: a " + name + " block does not unpack: " + e);
        } catch (LinkageError | SnappyError e) {
            throw Rejection.badPayload("this agent cannot load its " + name + " library; use deflate: " + e);
        }
    }

    /** The part of {@code maxBytes} that is left for a block. */
    static final class RemainingBytes {
        private final long used;
        private final MessageLimits limits;

        private RemainingBytes(long used, MessageLimits limits) {
            this.used = used;
            this.limits = limits;
        }

        void check(long blockBytes) throws Rejection {
            limits.checkBytes(used + blockBytes, "the unpacked container");
        }

        /** Reads one byte more than fits, if there is one, and closes the stream. */
        byte[] fillFrom(InputStream stream) throws IOException {
            try (InputStream in = new BoundedInputStream(stream, limits.maxBytes - used + 1)) {
                return IOUtils.toByteArray(in);
            }
        }
    }
}
