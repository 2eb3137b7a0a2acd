package io.hmsguard.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.SampleTable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;

class FastSkipperTest {
    private static final int LEVELS = 64;

    @Example
    void aStructThatEndsWithTheDataIsPassed() throws TException {
        byte[] struct = listing();
        ByteBuffer buffer = ByteBuffer.allocate(BufferPool.SMALL_BYTES).put(0, struct);
        assertThat(new FastSkipper(buffer, struct.length).endOfStruct(0, LEVELS))
                .isEqualTo(struct.length);
    }

    @Property(seed = "1", tries = 10)
    void staleBytesNeverCompleteAStruct(@ForAll Random random) throws TException {
        byte[] struct = listing();
        for (int limit = 0; limit < struct.length; limit++) {
            byte[] noise = new byte[limit + random.nextInt(20)];
            random.nextBytes(noise);
            for (byte[] stale :
                    Arrays.asList(noise, new byte[noise.length], Arrays.copyOf(struct, 2 * struct.length))) {
                ByteBuffer buffer = ByteBuffer.wrap(stale).put(0, struct, 0, limit);
                assertThat(new FastSkipper(buffer, limit).endOfStruct(0, LEVELS))
                        .as("cut at %d", limit)
                        .isEqualTo(-1);
            }
        }
    }

    private static byte[] listing() throws TException {
        SampleTable table = new SampleTable("risk", "t", 1, 2, 5);
        var listing = new ThriftHiveMetastore.get_partitions_result();
        for (int i = 0; i < 2; i++) {
            listing.addToSuccess(table.toPartition(table.values(i), Path.of("/warehouse")));
        }
        return new TSerializer().serialize(listing);
    }
}
