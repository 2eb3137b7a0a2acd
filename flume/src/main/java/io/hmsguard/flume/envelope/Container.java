package io.hmsguard.flume.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.flume.envelope.AvroInput.MalformedAvroException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;

/**
 * An Avro container file, cut into checked datums of its own schema. Avro's reader will not do: it allocates what a
 * block claims, inflates without bound, and takes a file that is cut short for a whole one.
 */
final class Container {
    final Schema schema;
    final List<byte[]> records;

    private Container(Schema schema, List<byte[]> records) {
        this.schema = schema;
        this.records = records;
    }

    static boolean startsLikeOne(byte[] data) {
        return Arrays.equals(DataFileConstants.MAGIC, Arrays.copyOf(data, DataFileConstants.MAGIC.length));
    }

    static Container read(byte[] data, MessageLimits limits) throws Rejection {
        try {
            AvroInput in = new AvroInput(data);
            in.skip(DataFileConstants.MAGIC.length);
            Map<String, byte[]> metadata = readMetadata(in);
            Schema schema = parseSchema(metadata.getOrDefault(DataFileConstants.SCHEMA, new byte[0]));
            byte[] codecName = metadata.get(DataFileConstants.CODEC);
            Codec codec = codecName == null ? Codec.NULL : Codec.named(new String(codecName, UTF_8));
            DatumCheck check = new DatumCheck(schema, "the container's own schema", limits);
            return new Container(schema, readBlocks(in, codec, check, limits));
        } catch (MalformedAvroException e) {
            throw Rejection.badPayload("the container is damaged: " + e.getMessage());
        }
    }

    private static Map<String, byte[]> readMetadata(AvroInput in) throws MalformedAvroException {
        Map<String, byte[]> metadata = new HashMap<>();
        for (long count = in.readInt(); count != 0; count = in.readInt()) {
            if (count < 0) {
                in.readLong(); // This is the block's size.
            }
            for (long left = Math.abs(count); left > 0; left--) {
                metadata.put(in.readString(), in.readBytes());
            }
        }
        return metadata;
    }

    private static Schema parseSchema(byte[] json) throws MalformedAvroException, Rejection {
        try {
            JsonBounds.check(json, "the container's schema");
            // A writer's defaults are never used, and checking them can take exponential time.
            return new Schema.Parser().setValidateDefaults(false).parse(new ByteArrayInputStream(json));
        } catch (IOException | RuntimeException e) {
            throw new MalformedAvroException("its schema is missing or invalid: " + JsonBounds.explain(e));
        }
    }

    private static List<byte[]> readBlocks(AvroInput in, Codec codec, DatumCheck check, MessageLimits limits)
            throws MalformedAvroException, Rejection {
        byte[] marker = in.readFixed(DataFileConstants.SYNC_SIZE);
        List<byte[]> records = new ArrayList<>();
        int unpackedBytes = 0;
        int emptyBlocks = 0;
        while (in.remaining() > 0) {
            int count = in.readInt();
            if (count < 0) {
                throw new MalformedAvroException("a block has a negative number of records");
            } else if (count == 0 && ++emptyBlocks > limits.maxRecords) {
                throw Rejection.overLimit("the container has more than " + limits.maxRecords + " empty blocks");
            }
            limits.checkRecords((long) records.size() + count);
            byte[] packed = in.readBytes();
            if (!Arrays.equals(marker, in.readFixed(marker.length))) {
                throw new MalformedAvroException("a block does not end in the file's marker");
            }
            byte[] block = codec.unpack(packed, unpackedBytes, limits);
            unpackedBytes += block.length;
            records.addAll(check.split(block, count));
        }
        return records;
    }
}
