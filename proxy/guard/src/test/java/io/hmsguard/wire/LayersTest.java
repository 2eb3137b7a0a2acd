package io.hmsguard.wire;

import static io.hmsguard.testing.Conditions.eventually;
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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    private static void sendInPieces(byte[] message, Pipe pipe, Random random) throws IOException {
        for (int at = 0, piece; at < message.length; at += piece) {
            piece = Math.min(message.length - at, 1 + random.nextInt(random.nextBoolean() ? 7 : 70_000));
            pipe.write(ByteBuffer.wrap(message, at, piece));
        }
        pipe.endMessage();
    }

    @Property(tries = 100, seed = "9")
    void aMessageIsFramedAsThriftFramesIt(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        ThriftHiveMetastore.add_partitions_args call = randomCall(random);
        Memory sent = new Memory(new byte[0], random);

        sendInPieces(Messages.call("add_partitions", call), new CompactPipe(new WholeFramePipe(sent)), random);

        assertThat(sent.written.toByteArray()).isEqualTo(compact(call, 1, true));
    }

    @ParameterizedTest
    @CsvSource({"300000, 100, a larger heap", "16384001, 100000, 'larger than 16,384,000 bytes'"})
    void aMessageWithNoRoomInMemoryOrInAFrameGoesInSeveralWithAWarning(int size, int allowanceKib, String cause)
            throws Exception {
        Random random = new Random(10);
        byte[] large = new byte[size];
        random.nextBytes(large);
        MemoryBudget allowance = new MemoryBudget(1024L * MessageBuffer.COPIES * allowanceKib);
        Memory sent = new Memory(new byte[0], random);
        List<String> warnings = new ArrayList<>();
        Pipe pipe = new WholeFramePipe(sent, allowance, warnings::add);

        sendInPieces(large, pipe, random);
        byte[] frames = sent.written.toByteArray();
        sent.written.reset();
        sendInPieces(new byte[40_000], pipe, random);

        assertThat(ByteBuffer.wrap(frames).getInt()).isLessThan(size);
        assertThat(drain(new FramedPipe(new Memory(frames, random)))).isEqualTo(large);
        assertThat(sent.written.size()).as("the next message, in one frame").isEqualTo(Integer.BYTES + 40_000);
        assertThat(allowance.free()).isEqualTo(allowance.capacity());
        assertThat(warnings).singleElement().asString().contains("several frames", cause);
    }

    @Test
    void aConnectionThatEndsWithinAMessageReturnsItsMemory() throws Exception {
        MemoryBudget allowance = new MemoryBudget(1024L * MessageBuffer.COPIES * 1000);
        try (Pipe pipe = new WholeFramePipe(new Memory(new byte[0], new Random(11)), allowance, warning -> {})) {
            pipe.write(ByteBuffer.allocate(100_000));
            assertThat(allowance.free()).isLessThan(allowance.capacity());
        }
        assertThat(allowance.free()).isEqualTo(allowance.capacity());
    }

    @Property(tries = 200, seed = "7")
    void aCompactMessageInAFrameBecomesBinaryAndThenTheSameBytesAgain(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        ThriftHiveMetastore.add_partitions_args call = randomCall(random);
        int sequence = random.nextInt();

        byte[] binary = drain(new CompactPipe(new FramedPipe(new Memory(compact(call, sequence, true), random))));
        Memory sent = new Memory(new byte[0], random);
        sendInPieces(binary, new CompactPipe(new FramedPipe(sent)), random);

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

    /** Opening one frame takes half the heap, so two cannot be opened together. */
    @Test
    void largeSealedRepliesTakeTurns() throws Exception {
        int size = 1 << 20;
        AtomicInteger opening = new AtomicInteger();
        CompletableFuture<Void> mayFinish = new CompletableFuture<>();
        FramedPipe.Seal seal = new FramedPipe.Seal() {
            @Override
            public byte[] wrap(byte[] plain) {
                return plain;
            }

            @Override
            public byte[] unwrap(byte[] sealed) {
                opening.incrementAndGet();
                mayFinish.join();
                return sealed;
            }

            @Override
            public int heapToOpen() {
                return (int) (Runtime.getRuntime().maxMemory() / 2 / size);
            }
        };
        byte[] frame = ByteBuffer.allocate(Integer.BYTES + size).putInt(size).array();
        Callable<Integer> read = () -> {
            try (Pipe pipe = new FramedPipe(new Memory(frame, new Random(1)), seal, FramedPipe.TRUSTED)) {
                return pipe.read(ByteBuffer.allocate(size));
            }
        };
        FutureTask<Integer> first = new FutureTask<>(read);
        FutureTask<Integer> second = new FutureTask<>(read);
        new Thread(first).start();
        eventually(() -> assertThat(opening).hasValue(1));
        Thread waiting = new Thread(second);
        waiting.start();
        eventually(() -> assertThat(waiting.getState()).isEqualTo(Thread.State.TIMED_WAITING));
        assertThat(opening).hasValue(1);

        mayFinish.complete(null);

        assertThat(List.of(first.get(), second.get())).containsOnly(size);
    }
}
