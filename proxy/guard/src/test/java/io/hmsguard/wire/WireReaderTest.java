package io.hmsguard.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.primitives.Bytes;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.testing.RandomMessages;
import io.hmsguard.wire.WireException.FaultKind;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

class WireReaderTest {
    private static final BufferPool POOL = new BufferPool();
    private static final TMessage CALL = new TMessage("m", TMessageType.CALL, 1);

    @Property(seed = "1", tries = 400)
    void messagesCutAnywhereAreCopiedUnchanged(@ForAll Random random) throws Exception {
        RandomMessages source = new RandomMessages(random);
        byte[][] messages = new byte[1 + random.nextInt(4)][];
        for (int i = 0; i < messages.length; i++) {
            messages[i] = source.next("method" + i, TMessageType.CALL, random.nextInt());
        }
        try (WireReader reader = reader(Bytes.concat(messages), source, Long.MAX_VALUE, 64)) {
            for (byte[] message : messages) {
                assertThat(copy(reader, new ByteArrayOutputStream())).isEqualTo(message);
            }
            assertThat(reader.awaitMessage()).isFalse();
        }
    }

    @Property(seed = "2", tries = 300)
    void aTruncatedMessageIsAnError(@ForAll Random random) throws Exception {
        RandomMessages source = new RandomMessages(random);
        byte[] message = source.next("m", TMessageType.CALL, 1);
        byte[] start = Arrays.copyOf(message, 1 + random.nextInt(message.length - 1));
        try (WireReader reader = reader(start, source, Long.MAX_VALUE, 64)) {
            assertFails(FaultKind.TRUNCATED, () -> copy(reader, new ByteArrayOutputStream()));
        }
    }

    @Property(seed = "3", tries = 300)
    void theSizeLimitIsExactAndForEachMessage(@ForAll Random random) throws Exception {
        RandomMessages source = new RandomMessages(random);
        byte[] message = source.next("m", TMessageType.CALL, 1);
        try (WireReader reader = reader(Bytes.concat(message, message), source, message.length, 64)) {
            assertThat(copy(reader, new ByteArrayOutputStream())).isEqualTo(message);
            assertThat(copy(reader, new ByteArrayOutputStream())).isEqualTo(message);
        }
        ByteArrayOutputStream passedOn = new ByteArrayOutputStream();
        try (WireReader reader = reader(message, source, random.nextInt(message.length), 64)) {
            assertFails(FaultKind.TOO_LARGE, () -> copy(reader, passedOn));
        }
        assertThat(passedOn.size()).as("the receiver never has all of it").isLessThan(message.length);
    }

    @Property(seed = "4", tries = 100)
    void theNestingLimitIsExact(
            @ForAll @IntRange(min = 2, max = 200) int depth, @ForAll boolean lists, @ForAll Random random)
            throws Exception {
        byte[] message = lists ? nestedLists(depth) : nestedStructs(depth);
        RandomMessages cuts = new RandomMessages(random);
        try (WireReader within = reader(message, cuts, Long.MAX_VALUE, depth);
                WireReader over = reader(message, cuts, Long.MAX_VALUE, depth - 1)) {
            assertThat(copy(within, new ByteArrayOutputStream())).isEqualTo(message);
            assertFails(FaultKind.TOO_DEEP, () -> copy(over, new ByteArrayOutputStream()));
        }
    }

    @Property(seed = "5", tries = 1000)
    void damagedBytesAreAMessageOrACleanError(@ForAll Random random) throws Exception {
        RandomMessages source = new RandomMessages(random);
        byte[] message = source.next("m", TMessageType.CALL, 1);
        for (int i = 0; i < 3; i++) {
            message[random.nextInt(Math.min(message.length, 200))] = (byte) random.nextInt();
        }
        try (WireReader reader = reader(message, source, 1 << 24, 64);
                MessageBuffer buffer = new MessageBuffer(Long.MAX_VALUE)) {
            Throwable failure = catchThrowable(() -> {
                Message read = buffer.read(reader.readHeader(), reader);
                assertThat(read.bytes())
                        .isEqualTo(ByteBuffer.wrap(message, 0, read.bytes().remaining()));
                assertThat(read.body().without(Integer.MAX_VALUE).toValue())
                        .isEqualTo(read.body().toValue());
            });
            if (failure != null) {
                assertThat(failure).isInstanceOf(WireException.class);
            }
        }
    }

    @Property(seed = "6", tries = 100)
    void aLieAboutALengthCostsNoMemory(
            @ForAll @IntRange(min = 100_000) int claimed, @ForAll boolean list, @ForAll Random random)
            throws Exception {
        byte[] message = Messages.encode(CALL, out -> {
            out.writeFieldBegin(new TField("", list ? TType.LIST : TType.STRING, (short) 1));
            if (list) {
                out.writeByte(TType.I64);
            }
            out.writeI32(claimed);
            out.writeI64(0);
        });
        MemoryBudget nothingToDrawOn = new MemoryBudget(0);
        try (WireReader reader = reader(message, new RandomMessages(random), Long.MAX_VALUE, 64)) {
            assertFails(
                    FaultKind.TRUNCATED,
                    () -> new MessageBuffer(nothingToDrawOn, Long.MAX_VALUE).read(reader.readHeader(), reader));
        }
    }

    @Property(seed = "7", tries = 30)
    void heldMessagesShareAnAllowanceAndGiveItBack(@ForAll Random random) throws Exception {
        byte[] message = Messages.encode(CALL, out -> {
            out.writeFieldBegin(new TField("", TType.STRING, (short) 1));
            out.writeString("x".repeat(600_000));
            out.writeFieldStop();
        });
        MemoryBudget budget = new MemoryBudget(1_024_000L * MessageBuffer.COPIES);
        try (WireReader reader =
                        reader(Bytes.concat(message, message), new RandomMessages(random), Long.MAX_VALUE, 64);
                MessageBuffer first = new MessageBuffer(budget, Long.MAX_VALUE);
                MessageBuffer second = new MessageBuffer(budget, Long.MAX_VALUE)) {
            assertThat(first.read(reader.readHeader(), reader).bytes()).isEqualTo(ByteBuffer.wrap(message));
            assertFails(FaultKind.NO_MEMORY, () -> second.read(reader.readHeader(), reader));
        }
        assertThat(budget.free()).isEqualTo(budget.capacity());
    }

    @Property(seed = "8", tries = 200)
    void listsThatRepeatOrNearlyRepeatEndWhereTheyEnd(@ForAll Random random) throws Exception {
        var listing = new ThriftHiveMetastore.get_partitions_result();
        for (int i = 0; i < 40; i++) {
            SampleTable table = new SampleTable("risk", "t", 1, 1, 5 + random.nextInt(8) / 7);
            Partition partition = table.toPartition(table.values(i), Path.of("/warehouse"));
            if (random.nextInt(4) == 0) {
                partition.getSd().getCols().get(4).setComment("c".repeat(random.nextInt(3)));
            }
            listing.addToSuccess(partition);
        }
        byte[] message = Messages.encode(CALL, listing::write);
        try (WireReader reader =
                reader(Bytes.concat(message, message), new RandomMessages(random), Long.MAX_VALUE, 64)) {
            assertThat(copy(reader, new ByteArrayOutputStream())).isEqualTo(message);
            assertThat(copy(reader, new ByteArrayOutputStream())).isEqualTo(message);
        }
    }

    private static byte[] nestedStructs(int depth) throws TException {
        return Messages.encode(CALL, out -> {
            for (int i = 1; i < depth; i++) {
                out.writeFieldBegin(new TField("", TType.STRUCT, (short) 1));
            }
            for (int i = 0; i < depth; i++) {
                out.writeFieldStop();
            }
        });
    }

    private static byte[] nestedLists(int depth) throws TException {
        return Messages.encode(CALL, out -> {
            out.writeFieldBegin(new TField("", TType.LIST, (short) 1));
            for (int i = 2; i <= depth; i++) {
                out.writeListBegin(new TList(TType.LIST, i < depth ? 1 : 0));
            }
            out.writeFieldStop();
        });
    }

    private static void assertFails(FaultKind kind, ThrowingCallable reading) {
        assertThatThrownBy(reading)
                .isInstanceOfSatisfying(
                        WireException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }

    private static byte[] copy(WireReader reader, ByteArrayOutputStream out) throws IOException {
        reader.readHeader();
        reader.copyMessageTo(Channels.newChannel(out)::write);
        reader.skipStruct();
        reader.finishMessage();
        return out.toByteArray();
    }

    private static WireReader reader(byte[] bytes, RandomMessages cuts, long maxBytes, int maxNesting) {
        ByteArrayInputStream rest = new ByteArrayInputStream(bytes);
        ReadableByteChannel pieces = new ReadableByteChannel() {
            @Override
            public int read(ByteBuffer into) throws IOException {
                byte[] piece = rest.readNBytes(cuts.cut(into.remaining()));
                into.put(piece);
                return piece.length == 0 ? -1 : piece.length;
            }

            @Override
            public boolean isOpen() {
                return true;
            }

            @Override
            public void close() {}
        };
        return new WireReader(pieces, POOL, maxBytes, maxNesting);
    }
}
