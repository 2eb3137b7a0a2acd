package io.hmsguard.cache;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.HashCode;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Metastore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.thrift.TException;

/** Reads through guards while others write, through them and around them, and finds reads older than an acknowledged write. */
final class StalenessChecker implements AutoCloseable {
    private static final int READERS = 6;
    private static final int WRITERS = 3;

    /** The writers all start together after this many reads, so that their events compete for ids. */
    private static final int READS_PER_ROUND = 800;

    private record Observation(
            WrittenDatabase database, int read, HashCode reply, int acknowledgedBefore, int begunAfter) {}

    final Set<String> kindsOfWrite = ConcurrentHashMap.newKeySet();

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<WrittenDatabase> databases = new ArrayList<>();
    private final Queue<Observation> observations = new ConcurrentLinkedQueue<>();
    private final AtomicInteger reads = new AtomicInteger();
    private final Semaphore readsDone = new Semaphore(0);
    private final ReadWriteLock reading = new ReentrantReadWriteLock();
    private final List<Future<?>> readers = new ArrayList<>();
    private final Random random = new Random(1);
    private final int metastorePort;
    private final List<Integer> guardPorts;
    private volatile boolean stopped;

    StalenessChecker(Metastore metastore, String prefix, List<Integer> guardPorts) throws Exception {
        this.metastorePort = metastore.port();
        this.guardPorts = guardPorts;
        try (Client direct = Client.connect(metastorePort)) {
            for (int i = 0; i < WRITERS; i++) {
                databases.add(new WrittenDatabase(prefix + i, metastore, i));
                databases.get(i).noteReplies(direct);
            }
        }
        IntStream.range(0, READERS).forEach(i -> readers.add(threads.submit(() -> readAsOneClient(i))));
    }

    private Void readAsOneClient(int number) throws IOException {
        Random choices = new Random(number);
        while (!stopped) {
            try (Client client = Client.connect(guardPorts.get(number % guardPorts.size()))) {
                while (!stopped) {
                    readOnce(client, databases.get(choices.nextInt(WRITERS)), choices);
                }
            } catch (TException metastoreIsRestarting) {
                eventually(() ->
                        assertThat(stopped || Loopback.listens(metastorePort)).isTrue());
            }
        }
        return null;
    }

    private void readOnce(Client client, WrittenDatabase database, Random choices) throws TException {
        int read = choices.nextInt(database.reads.size());
        // Most reads go to the table's present name, since an error says nothing about the cache.
        if (database.failsNow(read) && choices.nextInt(20) > 0) {
            return;
        }
        reading.readLock().lock();
        try {
            int before = database.acknowledged();
            HashCode reply = WrittenDatabase.replyTo(database.reads.get(read), client);
            if (reply != null) {
                observations.add(new Observation(database, read, reply, before, database.begun()));
                reads.incrementAndGet();
                readsDone.release();
            }
        } finally {
            reading.readLock().unlock();
        }
    }

    /** Goes on until so many more reads have succeeded. */
    void run(int moreReads) throws Exception {
        for (int end = reads.get() + moreReads; reads.get() < end; ) {
            writeToEach(
                    Stream.concat(Stream.of(metastorePort), guardPorts.stream()).toList());
            readsDone.drainPermits();
            assertThat(readsDone.tryAcquire(READS_PER_ROUND, 1, TimeUnit.MINUTES))
                    .as("the readers go on")
                    .isTrue();
        }
    }

    /** Writes around the guards, and lets no reader have them look at the log before the action has run. */
    void writeAndThen(Callable<?> action) throws Exception {
        reading.writeLock().lock();
        try {
            writeToEach(List.of(metastorePort));
            action.call();
        } finally {
            reading.writeLock().unlock();
        }
    }

    private void writeToEach(List<Integer> ports) throws Exception {
        List<Callable<Boolean>> writes = new ArrayList<>();
        for (WrittenDatabase database : databases) {
            int port = ports.get(random.nextInt(ports.size()));
            writes.add(() -> {
                try (Client through = Client.connect(port);
                        Client direct = Client.connect(metastorePort)) {
                    return kindsOfWrite.add(database.write(through, direct));
                }
            });
        }
        for (Future<Boolean> write : threads.invokeAll(writes)) {
            write.get();
        }
    }

    /** Stops the readers. */
    List<String> staleReads() throws Exception {
        stopped = true;
        for (Future<?> reader : readers) {
            reader.get();
        }
        return observations.stream()
                .filter(seen -> seen.database.isStale(seen.read, seen.reply, seen.acknowledgedBefore, seen.begunAfter))
                .map(seen -> seen.database.describe(seen.read, seen.reply, seen.acknowledgedBefore, seen.begunAfter))
                .toList();
    }

    @Override
    public void close() {
        stopped = true;
        threads.shutdownNow();
    }
}
