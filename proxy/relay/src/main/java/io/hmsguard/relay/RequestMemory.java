package io.hmsguard.relay;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethods;
import io.hmsguard.scheduler.Lane;
import io.hmsguard.scheduler.UpstreamScheduler;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.MemoryBudget;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.MessageBuffer;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.Spool;
import io.hmsguard.wire.SpoolSpace;
import io.hmsguard.wire.WireException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The memory for clients' requests, shared so that a large one delays others at worst. A request arrives in memory while
 * it is small and there is room, and else on disk. If a filter must read it, it then waits its turn for memory.
 */
final class RequestMemory {
    private static final int MAX_BYTES_WHILE_ARRIVING = 2 << 20;

    private static final int SHORT_BYTES = 128 << 10;

    /** A filter that edits a request makes copies. */
    private static final int COPIES = 4;

    /** A request that no filter reads is left on disk if it is larger than this. */
    private static final int ALWAYS_READ_BYTES = 8 << 20;

    private final long heap = Runtime.getRuntime().maxMemory();
    private final MemoryBudget arriving = new MemoryBudget(heap / 16);

    /** Each size has its own lane, so that a request waits only for others like it. */
    private final Lane forShort;

    private final Lane forLong;
    private final Lane forHuge;
    private final Lane forLocks;
    private final SpoolSpace spools;

    RequestMemory(SpoolSpace spools, UpstreamScheduler scheduler) {
        this.forShort = scheduler.addLane(heap / 16);
        this.forLong = scheduler.addLane(heap / 16);
        this.forHuge = scheduler.addLane(heap / 8 * 3);
        this.forLocks = scheduler.addLane(heap / 32);
        this.spools = spools;
    }

    HeldRequest newRequest() {
        return new HeldRequest();
    }

    /** One request, from its first byte until it is closed. */
    final class HeldRequest implements Sink, Call.UnreadRequest, Closeable {
        private MessageBuffer memory = new MessageBuffer(arriving, MAX_BYTES_WHILE_ARRIVING);
        private @Nullable Spool disk;
        private boolean diskHasFailed;
        private Lane.@Nullable Share share;
        private long loadedBytes;
        private long size;

        @Override
        public void write(ByteBuffer bytes) throws IOException {
            size += bytes.remaining();
            if (diskHasFailed) {
                memory.write(bytes);
            } else if (disk != null || !memory.tryWrite(bytes)) {
                spool(bytes);
            }
        }

        /** A full disk must not stop writes, so the request then goes on in memory, while there is any. */
        private void spool(ByteBuffer bytes) throws IOException {
            try {
                if (disk == null) {
                    disk = spools.open(0);
                    disk.write(memory.written());
                    replaceMemory(0);
                }
                disk.write(bytes);
            } catch (SpoolSpace.SpoolException e) {
                ByteBuffer notSpooled = memory.written();
                replaceMemory(Long.MAX_VALUE);
                diskHasFailed = true;
                try (Spool spooled = Objects.requireNonNull(disk)) {
                    disk = null;
                    spooled.copy(0, spooled.size(), memory);
                }
                memory.write(notSpooled);
                memory.write(bytes);
            }
        }

        private void replaceMemory(long maxBytes) {
            memory.close();
            memory = new MessageBuffer(maxBytes);
        }

        Call toCall(Header header, boolean isWanted, BooleanSupplier clientHasLeft) throws IOException {
            if (disk == null) {
                return Call.of(memory.toMessage(header));
            } else if (!isWanted && size > ALWAYS_READ_BYTES) {
                return Call.unread(header, this);
            } else if (size > heap / 9 * 2) {
                throw new WireException(
                        WireException.FaultKind.NO_MEMORY,
                        "it must be read whole, which takes over four times its size in heap");
            }
            share = laneFor(header).await(COPIES * size, clientHasLeft);
            loadedBytes = size;
            MemoryBudget.HEAP.overdraw(loadedBytes);
            ByteBuffer whole = ByteBuffer.allocate((int) size);
            disk.copy(0, size, whole::put);
            disk.close();
            return Call.of(new Message(header, whole.flip()));
        }

        private Lane laneFor(Header header) {
            if (size > ALWAYS_READ_BYTES) {
                return forHuge;
            } else if (HiveMethods.named(header.method()).neverWaits()) {
                return forLocks;
            }
            return size <= SHORT_BYTES ? forShort : size <= MAX_BYTES_WHILE_ARRIVING ? forLong : forHuge;
        }

        /** Returns whether it holds memory that others may be waiting for. */
        boolean isLoaded() {
            return share != null;
        }

        @Override
        public long size() {
            return size;
        }

        @Override
        public void writeTo(Sink metastore) throws IOException {
            Objects.requireNonNull(disk).copy(0, size, metastore);
        }

        @Override
        public void close() throws IOException {
            memory.close();
            MemoryBudget.HEAP.release(loadedBytes);
            if (share != null) {
                share.close();
            }
            if (disk != null) {
                disk.close();
            }
        }
    }
}
