package io.hmsguard.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Iceberg;
import io.hmsguard.sandbox.Iceberg.Commits;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Eight writers commit to one table, and each knows both guards. The tap behind each guard picks one call, and kills the
 * guard that carries it, so the kill comes at the same step of a commit in every run. The other writers are wherever
 * they happen to be.
 */
@Tag("engines")
class IcebergFailoverIT {
    private static final int WRITERS = 8;
    private static final int COMMITS_EACH = 3;
    private static final int COMMITS_BEFORE_THE_KILL = 4;
    private static final String ALTER = "alter_table_with_environment_context";
    private static final AtomicInteger TABLES = new AtomicInteger();

    private static Postgres postgres;
    private static Metastore metastore;
    private static List<TappedGuard> guards;
    private static Iceberg iceberg;

    private final String name = "events_" + TABLES.incrementAndGet();
    private final String table = "default." + name;
    private final AtomicInteger applied = new AtomicInteger();
    private final CompletableFuture<Tap.Seen> cutOff = new CompletableFuture<>();

    /** Where the chosen call is when its guard dies. */
    private enum Moment {
        /** The metastore has carried out the commit, and the reply has not come back. */
        COMMIT_APPLIED,
        /** The commit has not reached the metastore. Its writer holds the lock, if the table has locks. */
        COMMIT_ON_ITS_WAY,
        /** The metastore has queued or granted a lock, and the reply has not come back. */
        LOCK_REQUESTED
    }

    @BeforeAll
    static void start() throws Exception {
        Programs.required("PostgreSQL", Postgres.findPrograms());
        iceberg = new Iceberg();
        postgres = Postgres.start();
        metastore = Metastore.logging(HiveVersion.HIVE_4_0, postgres, Metastore.QUICK_START, Map.of());
        guards = List.of(new TappedGuard(metastore), new TappedGuard(metastore));
    }

    @AfterAll
    static void stop() throws IOException {
        iceberg.close();
        for (TappedGuard guard : guards) {
            guard.close();
        }
        metastore.close();
        postgres.close();
    }

    @BeforeEach
    void startBothGuards() throws IOException {
        for (TappedGuard guard : guards) {
            guard.startIfKilled();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCommitWhoseReplyIsLostIsInTheTableOnce(Commits commits) throws Exception {
        assertIntact(writeAndKill(commits, Moment.COMMIT_APPLIED));
    }

    @Test
    void aLockWhoseReplyIsLostIsFoundAgainByItsWriter() throws Exception {
        assertIntact(writeAndKill(Commits.HIVE_LOCKS, Moment.LOCK_REQUESTED));

        assertThat(survivor().tap.methods()).contains("show_locks");
    }

    @Test
    void aLockFreeCommitThatReachesTheMetastoreLateChangesNothing() throws Exception {
        List<String> acknowledged = writeAndKill(Commits.LOCK_FREE, Moment.COMMIT_ON_ITS_WAY);

        assertThat(deliverLate()).contains("The table has been modified");
        assertIntact(acknowledged);
    }

    @Test
    void aWriterThatHoldsTheLockFinishesThroughTheOtherGuard() throws Exception {
        List<String> acknowledged = writeAndKill(Commits.HIVE_LOCKS, Moment.COMMIT_ON_ITS_WAY);

        assertIntact(acknowledged);
        assertTheChecksCanFail(acknowledged);
    }

    /** Hive's locks do not stop a commit that outlives its lock, as docs/iceberg.md warns. It sets the table back. */
    private void assertTheChecksCanFail(List<String> acknowledged) throws Exception {
        Path oldest = iceberg.metadataFiles(table, survivor().process.port()).get(0);
        Files.delete(oldest);
        assertThatThrownBy(() -> assertIntact(acknowledged)).hasMessageContainingAll("missing", oldest.toString());

        assertThat(deliverLate()).isEmpty();
        assertThatThrownBy(() -> assertIntact(acknowledged)).hasMessageContaining("appended files");
    }

    /** Returns the files whose commits were acknowledged. */
    private List<String> writeAndKill(Commits commits, Moment moment) throws Exception {
        iceberg.create(table, guards.get(0).process.port(), commits);
        for (TappedGuard guard : guards) {
            guard.tap.forget();
            guard.tap.inject(killing(guard, commits, moment));
        }
        List<String> uris = Collections.nCopies(
                WRITERS, guards.get(0).uri() + "," + guards.get(1).uri());

        List<String> acknowledged = iceberg.append(table, COMMITS_EACH, uris);

        assertThat(guards).filteredOn(TappedGuard::isAlive).hasSize(1);
        assertThat(survivor().tap.methods().contains("unlock")).isEqualTo(commits == Commits.HIVE_LOCKS);
        assertThat(acknowledged).hasSize(WRITERS * COMMITS_EACH).doesNotHaveDuplicates();
        return acknowledged;
    }

    private Tap.Fault killing(TappedGuard guard, Commits commits, Moment moment) {
        return (call, upstream) -> {
            boolean isCommit = call.method().equals(ALTER);
            boolean isDue = applied.get() >= COMMITS_BEFORE_THE_KILL;
            if (isDue && isCommit && moment == Moment.COMMIT_ON_ITS_WAY) {
                killOnce(guard, call, commits == Commits.HIVE_LOCKS);
            }
            byte[] reply = upstream.call(call.request());
            if (isCommit && errorIn(reply).isEmpty()) {
                applied.incrementAndGet();
                if (isDue && moment == Moment.COMMIT_APPLIED) {
                    killOnce(guard, call, commits == Commits.HIVE_LOCKS);
                }
            } else if (isDue && moment == Moment.LOCK_REQUESTED && call.method().equals("lock")) {
                killOnce(guard, call, false);
            }
            return reply;
        };
    }

    /** If the lock is not held, nobody is killed, and the test fails for that. */
    private void killOnce(TappedGuard guard, Tap.Seen call, boolean underLock) throws IOException, TException {
        if (!cutOff.isDone()
                && (!underLock || locks().stream().anyMatch(lock -> lock.getState() == LockState.ACQUIRED))
                && cutOff.complete(call)) {
            guard.process.child().kill();
            throw new IOException("the guard is dead");
        }
    }

    private List<ShowLocksResponseElement> locks() throws IOException, TException {
        ShowLocksRequest request = new ShowLocksRequest();
        request.setDbname("default");
        request.setTablename(name);
        try (Client direct = Client.connect(metastore.port())) {
            return direct.api().show_locks(request).getLocks();
        }
    }

    /** Gives the metastore the call that was on its way, and returns its error, if any. */
    private String deliverLate() throws Exception {
        try (Client direct = Client.connect(metastore.port())) {
            return errorIn(direct.raw().call(cutOff.get().request()));
        }
    }

    private static String errorIn(byte[] reply) throws TException {
        var result = Messages.body(reply, new ThriftHiveMetastore.alter_table_with_environment_context_result());
        return result.isSetO1() || result.isSetO2() ? result.toString() : "";
    }

    private void assertIntact(List<String> acknowledged) throws Exception {
        assertThat(iceberg.files(table, survivor().process.port()))
                .as("appended files")
                .containsExactlyInAnyOrderElementsOf(acknowledged);
        // Each commit adds a metadata file, a manifest list and a manifest to the one file of the empty table.
        List<Path> named = iceberg.metadataFiles(table, survivor().process.port());
        assertThat(named).hasSize(1 + 3 * acknowledged.size());
        assertThat(named).filteredOn(Files::notExists).as("missing files").isEmpty();
        assertThat(locks()).isEmpty();
    }

    private static TappedGuard survivor() {
        return guards.stream().filter(TappedGuard::isAlive).findFirst().orElseThrow();
    }
}
