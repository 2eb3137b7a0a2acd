package io.hmsguard.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hmsguard.sandbox.MessageStream;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.SampleTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializable;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.layered.TFramedTransport;

/** Frames and the compact protocol, against Thrift's own. */
class LayersTest {
    /** Gives its input a few bytes at a time, and keeps what is written. */
    private static final class Memory implements Pipe {
        final ByteArrayOutputStream written = new ByteArrayOutputStream();
        private final ByteBuffer input;
        private final Random random;

        Memory(byte[] input, Random random) {
            this.input = ByteBuffer.wrap(input);
            this.random = random;
        }

        @Override
        public int read(ByteBuffer into) {
            int count = Math.min(1 + random.nextInt(300), Math.min(input.remaining(), into.remaining()));
            into.put(input.slice(input.position(), count));
            input.position(input.position() + count);
            return count == 0 ? -1 : count;
        }

        @Override
        public void write(ByteBuffer bytes) throws IOException {
            Channels.newChannel(written).write(bytes);
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }

    private static ThriftHiveMetastore.add_partitions_args randomCall(Random random) {
        SampleTable table = new SampleTable("db", "t".repeat(1 + random.nextInt(40_000)), 9, 9, random.nextInt(20));
        List<Partition> partitions = IntStream.range(0, random.nextInt(18))
                .mapToObj(i -> table.toPartition(table.values(i), Path.of("/w")))
                .toList();
        partitions.forEach(partition -> {
            partition.setWriteId(random.nextLong());
            partition.setIsStatsCompliant(random.nextBoolean());
        });
        return new ThriftHiveMetastore.add_partitions_args(partitions);
    }

    private static byte[] compact(TSerializable body, int sequence, boolean framed) throws TException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        TTransport plain = new MessageStream(InputStream.nullInputStream(), bytes);
        TProtocol out = new TCompactProtocol(framed ? new TFramedTransport(plain) : plain);
        out.writeMessageBegin(new TMessage("add_partitions", TMessageType.CALL, sequence));
        body.write(out);
        out.getTransport().flush();
        return bytes.toByteArray();
    }

    private static byte[] drain(Pipe pipe) throws IOException {
        return Channels.newInputStream(pipe).readAllBytes();
    }

    @Property(tries = 200, seed = "7")
    void aCompactMessageInAFrameBecomesBinaryAndThenTheSameBytesAgain(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        ThriftHiveMetastore.add_partitions_args call = randomCall(random);
        int sequence = random.nextInt();

        byte[] binary = drain(new CompactPipe(new FramedPipe(new Memory(compact(call, sequence, true), random))));
        Memory sent = new Memory(new byte[0], random);
        Pipe layers = new CompactPipe(new FramedPipe(sent));
        for (int at = 0, piece; at < binary.length; at += piece) {
            piece = Math.min(binary.length - at, 1 + random.nextInt(random.nextBoolean() ? 7 : 70_000));
            layers.write(ByteBuffer.wrap(binary, at, piece));
        }

        assertThat(Messages.body(binary, new ThriftHiveMetastore.add_partitions_args()))
                .isEqualTo(call);
        assertThat(drain(new FramedPipe(new Memory(sent.written.toByteArray(), random))))
                .isEqualTo(compact(call, sequence, false));
    }

    @Property(tries = 500, seed = "8")
    void aDamagedCompactMessageIsReadOrEndsInACleanError(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        byte[] bytes = compact(
                new ThriftHiveMetastore.create_table_args(
                        SampleTable.of("t", 1, 1).toTable(Path.of("/w"))),
                1,
                false);
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();

        Throwable failure = catchThrowable(() ->
                drain(new CompactPipe(new Memory(Arrays.copyOf(bytes, bytes.length - random.nextInt(2)), random))));

        assertThat(failure)
                .satisfiesAnyOf(
                        none -> assertThat(none).isNull(),
                        clean -> assertThat(clean).isInstanceOf(WireException.class));
    }
}
