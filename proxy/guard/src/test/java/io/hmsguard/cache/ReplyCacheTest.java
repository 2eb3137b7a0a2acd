package io.hmsguard.cache;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.HashCode;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import io.hmsguard.wire.MemoryBudget;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.hive.metastore.api.ColumnStatistics;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsDesc;
import org.apache.hadoop.hive.metastore.api.DatabaseType;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.SetPartitionsStatsRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyCacheTest extends WithLoggingMetastore {
    private static final Client.Call TEN = table("ten");
    private static final Client.Call BIG = table("big");
    private static final Client.Call PARTITIONS =
            api -> api.get_partitions_by_filter(DB, "ten", "desk = \"desk000\"", ALL);
    private static final Client.Call TABLE_NAMES = api -> api.get_all_tables(DB);
    private static final Client.Call DATABASE = api -> api.get_database(DB);
    private static final Client.Call DATABASE_NAMES = ThriftHiveMetastore.Client::get_all_databases;

    ReplyCacheTest() throws Exception {}

    private List<Boolean> hits(Client.Call... calls) throws Exception {
        List<Boolean> hits = new ArrayList<>();
        for (Client.Call call : calls) {
            hits.add(isHit(call));
        }
        return hits;
    }

    @Test
    void withNoRuleNothingIsCachedOrChecked() throws Exception {
        assertThat(hits(TEN, TEN)).containsOnly(false);

        assertThat(metastore.methods()).containsOnly("set_ugi", "get_table_req");
    }

    @Test
    void aRepeatedReadCostsOneCheckAndTheDashboardShowsIt() throws Exception {
        startCaching(ALL_TABLES);
        metastore.once("get_table_req", call -> {
            rig.clock.advance(Duration.ofMillis(900));
            return call.proceed();
        });
        var api = rig.as("ann");
        TEN.on(api);
        metastore.forgetCalls();

        TEN.on(api);
        TEN.on(api);

        assertThat(metastore.methods())
                .filteredOn(method -> !method.equals("get_config_value"))
                .containsExactly(CHECK, CHECK);
        assertThat(rig.admin.metric("cache_saved_seconds")).isEqualTo(1.8);
        assertThat(rig.admin.get("/").body()).contains("Cache hits", "of 3", "Time saved");
    }

    @Test
    void eachEventDropsWhatItNamesAndNoMore() throws Exception {
        startCaching(ALL_TABLES);
        Client.Call[] reads = {PARTITIONS, TEN, TABLE_NAMES, BIG, DATABASE, DATABASE_NAMES};
        Map<String, Integer> droppedOfThose = Map.of(
                "OPEN_TXN",
                0,
                "ADD_PARTITION",
                1,
                "ALTER_PARTITIONS",
                1,
                "DROP_TABLE",
                3,
                "ALTER_TABLE",
                3,
                "ALTER_DATABASE",
                6,
                "A_NEW_KIND",
                6);
        fill(reads);
        for (Map.Entry<String, Integer> event : droppedOfThose.entrySet()) {
            logEvent(event.getKey(), "TEN", "{\"db\":\"risk\",\"table\":\"ten\"}");

            assertThat(hits(reads))
                    .as(event.getKey())
                    .isEqualTo(IntStream.range(0, reads.length)
                            .mapToObj(i -> i >= event.getValue())
                            .toList());
        }
    }

    @Test
    void aRenameDropsTheOldNameWhetherItsMessageIsPlainCompressedOrUnreadable() throws Exception {
        startCaching(ALL_TABLES);
        String json =
                "{\"server\":{\"table\":\"big\"},\"db\":\"risk\",\"table\":\"ten\",\"tableObjBeforeJson\":\"{}\"}";
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(Base64.getEncoder().wrap(compressed))) {
            out.write(json.getBytes(UTF_8));
        }
        fill(TEN, BIG);

        logEvent("ALTER_TABLE", "renamed", json);
        assertThat(hits(TEN, BIG)).containsExactly(false, true);

        logEvent("ALTER_TABLE", "renamed", compressed.toString(UTF_8)).setMessageFormat("gzip(json-2.0)");
        assertThat(hits(TEN, BIG)).containsExactly(false, true);

        logEvent("ALTER_TABLE", "renamed", "<xml/>");
        assertThat(hits(TEN, BIG)).containsExactly(false, false);
    }

    @Test
    void aGapAPurgeOrAFallingIdEmptiesTheCache() throws Exception {
        startCaching(ALL_TABLES);
        List<Runnable> doubts = List.of(
                () -> {
                    currentId.incrementAndGet();
                    logEvent("OPEN_TXN", null, "");
                },
                currentId::incrementAndGet,
                () -> currentId.addAndGet(1_000_000),
                currentId::decrementAndGet);
        for (Runnable doubt : doubts) {
            fill(BIG);

            doubt.run();

            assertThat(isHit(BIG)).isFalse();
        }
    }

    @Test
    void onHive2AWriteThatSharesItsIdIsSeenAndDatabasesAreNotCached() throws Exception {
        metastore.on("get_catalogs", ScriptedMetastore.UNKNOWN_METHOD);
        startCaching(ALL_TABLES);
        fill(TEN, BIG);
        logEvent("DROP_TABLE", "other", "");
        logEvent("DROP_TABLE", "another", "");
        assertThat(hits(TEN, BIG)).containsOnly(true);

        logEvent("DROP_TABLE", "ten", "").setEventId(1);
        currentId.decrementAndGet();

        assertThat(hits(TEN, BIG, TEN, DATABASE, DATABASE)).containsExactly(false, true, true, false, false);
    }

    @Test
    void aReaderDoesNotTrustACheckThatBeganBeforeItAndThoseWhoWaitShareTheNext() throws Exception {
        startCaching(ALL_TABLES);
        fill(TEN, BIG);
        CountDownLatch hasTheId = new CountDownLatch(1);
        CountDownLatch mayAnswer = new CountDownLatch(1);
        metastore.once(CHECK, call -> {
            Object id = call.proceed();
            hasTheId.countDown();
            mayAnswer.await();
            return id;
        });
        metastore.forgetCalls();
        Future<?> first = rig.inBackground(() -> rig.as("ann").get_table_req(new GetTableRequest(DB, "big")));
        hasTheId.await();
        Table changed = metastore.catalog.table(DB, "ten");
        changed.setOwner("new owner");
        metastore.catalog.alter_table(DB, "ten", changed);
        logEvent("ALTER_TABLE", "ten", "{\"db\":\"risk\",\"table\":\"ten\"}");
        List<Future<String>> later = IntStream.range(0, 3)
                .mapToObj(i -> rig.inBackground(() -> rig.as("ann")
                        .get_table_req(new GetTableRequest(DB, "ten"))
                        .getTable()
                        .getOwner()))
                .toList();
        // Such a reader shows nowhere but in its thread's stack.
        eventually(() -> assertThat(Thread.getAllStackTraces().values().stream().flatMap(Arrays::stream))
                .filteredOn(frame -> frame.getMethodName().equals("waitForCheck"))
                .hasSize(3));

        mayAnswer.countDown();

        first.get();
        for (Future<String> owner : later) {
            assertThat(owner.get()).isEqualTo("new owner");
        }
        assertThat(count(CHECK)).isEqualTo(2);
    }

    @Test
    void aChangeWhileAReplyIsOnItsWayDropsIt() throws Exception {
        startCaching(ALL_TABLES);
        fill(BIG);
        metastore.once("get_table_req", call -> {
            logEvent("DROP_TABLE", "ten", "");
            BIG.on(rig.as("ann")); // Its check reads the event before the reply is stored.
            return call.proceed();
        });

        TEN.on(rig.as("ann"));

        assertThat(hits(TEN, TEN)).containsExactly(false, true);
    }

    @Test
    void aCheckServesForMaxStalenessButWritesThroughTheGuardShowAtOnce() throws Exception {
        startCaching("max-staleness: 500ms, " + ALL_TABLES);
        metastore.on("set_aggr_stats_for|grant_role", call -> true);
        fill(TEN, BIG);
        logEvent("DROP_TABLE", "ten", "");
        assertThat(isHit(TEN)).isTrue();
        rig.clock.advance(Duration.ofMillis(500));
        assertThat(hits(TEN, TEN)).containsExactly(false, true);

        rig.api()
                .set_aggr_stats_for(new SetPartitionsStatsRequest(
                        List.of(new ColumnStatistics(new ColumnStatisticsDesc(true, DB, "ten"), List.of()))));
        assertThat(hits(TEN, BIG)).containsExactly(false, true);

        Table renamed = metastore.catalog.table(DB, "ten");
        renamed.setTableName("renamed");
        rig.api().alter_table(DB, "ten", renamed);
        assertThat(hits(TEN, BIG)).containsExactly(false, true);

        fill(TABLE_NAMES);
        metastore.on("create_table_with_constraints", call -> null);
        rig.api().create_table_with_constraints(renamed, null, null, null, null, null, null);
        metastore.on("getVersion", call -> "4.0");
        rig.api().getVersion();
        assertThat(hits(TABLE_NAMES, BIG)).containsExactly(false, true);

        rig.api().grant_role("role", "ann", PrincipalType.USER, "admin", PrincipalType.USER, false);
        assertThat(isHit(BIG)).isFalse();
    }

    @Test
    void aReplyIsKeptForMaxAgeAtMost() throws Exception {
        startCaching("max-age: 1m, " + ALL_TABLES);
        fill(TEN);

        rig.clock.advance(Duration.ofMinutes(1));

        assertThat(isHit(TEN)).isFalse();
    }

    @Test
    void aReplyNeverReachesAnotherUserOtherGroupsOrOtherSettings() throws Exception {
        startCaching(ALL_TABLES);
        metastore.on(
                "get_table_req",
                call -> call.user().equals("eve")
                        ? ScriptedMetastore.fails(new MetaException("denied")).answer(call)
                        : call.proceed());
        fill(TEN);
        metastore.forgetCalls();

        assertThatThrownBy(() -> TEN.on(rig.as("eve"))).hasMessage("denied");
        assertThatThrownBy(() -> TEN.on(rig.as("eve"))).hasMessage("denied");
        var inAGroup = rig.api();
        inAGroup.set_ugi("ann", List.of("admins"));
        TEN.on(inAGroup);
        var withASetting = rig.as("ann");
        withASetting.setMetaConf("metastore.try.direct.sql", "false");
        TEN.on(withASetting);
        TEN.on(rig.api());

        assertThat(count("get_table_req")).isEqualTo(5);
    }

    @Test
    void thePolicyIsJudgedBeforeTheCache() throws Exception {
        startCaching(ALL_TABLES);
        Client.Call listing = api -> api.get_partitions(DB, "ten", ALL);
        fill(listing);

        rig.setPolicy("{version: 1, partitions: {max-partitions: 5}, cache: {" + ALL_TABLES + "}}");

        assertRefused(() -> listing.on(rig.as("ann")));
    }

    @Test
    void rulesChooseWhatIsCached() throws Exception {
        startCaching(
                "rules: [{name: not-big, tables: risk.big, enabled: false}, {name: risk, tables: 'risk.*', users: ann}]");
        fill(TEN, TABLE_NAMES, DATABASE);

        assertThat(hits(BIG, BIG, DATABASE_NAMES, DATABASE_NAMES)).containsOnly(false);
        assertThat(List.of(isHit("bob", TEN), isHit("bob", TEN))).containsOnly(false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"transactional", "PARTITION_LEVEL_PRIVILEGE"})
    void tablesThatChangeWithoutAnEventAreNeverCached(String parameter) throws Exception {
        startCaching(ALL_TABLES);
        Table table = metastore.catalog.table(DB, "ten");
        table.putToParameters(parameter, "TRUE");
        metastore.catalog.alter_table(DB, "ten", table);

        assertThat(hits(PARTITIONS, PARTITIONS, TEN, TEN, PARTITIONS)).containsOnly(false);
    }

    @Test
    void errorsStatisticsAndRemoteDatabasesAreNeverCached() throws Exception {
        startCaching(ALL_TABLES);
        GetTableRequest withStatistics = new GetTableRequest(DB, "ten");
        withStatistics.setGetColumnStats(true);
        Client.Call statistics = api -> api.get_table_req(withStatistics);
        assertThat(hits(table("missing"), table("missing"), statistics, statistics))
                .containsOnly(false);

        metastore.catalog.get_database(DB).setType(DatabaseType.REMOTE);
        rig.clock.advance(Duration.ofMinutes(5));
        assertThat(hits(TEN, TEN, TABLE_NAMES, TABLE_NAMES)).containsOnly(false);
    }

    @Test
    void aLockHolderReadsFromTheMetastoreAndItsOtherConnectionsAfterACheck() throws Exception {
        startCaching("max-staleness: 1h, " + ALL_TABLES);
        metastore.on("lock", call -> new LockResponse(1, LockState.ACQUIRED));
        metastore.on("unlock", call -> null);
        fill(TEN, BIG);
        logEvent("DROP_TABLE", "ten", "");
        var holder = rig.as("ann");
        metastore.forgetCalls();

        holder.lock(new LockRequest(List.of(), "ann", "host"));
        BIG.on(holder);
        holder.unlock(new UnlockRequest(1));
        assertThat(count("get_table_req")).isOne();

        assertThat(isHit(TEN)).isFalse();
        metastore.forgetCalls();
        BIG.on(holder);
        assertThat(count("get_table_req")).isZero();
    }

    /** Trino takes the lock on one connection, and checks on another that nobody has committed meanwhile. */
    @Test
    void anIcebergWriterSeesACommitThatIsNotInTheLog() throws Exception {
        startCaching(ALL_TABLES);
        metastore.on("lock", call -> new LockResponse(1, LockState.ACQUIRED));
        commitWithoutAnEvent("1.json");
        TEN.on(rig.as("ann"));
        commitWithoutAnEvent("2.json");

        rig.as("ann").lock(new LockRequest(List.of(), "ann", "host"));
        Table read = rig.as("ann").get_table_req(new GetTableRequest(DB, "ten")).getTable();

        assertThat(read.getParameters()).containsEntry("metadata_location", "2.json");
    }

    private void commitWithoutAnEvent(String metadata) throws Exception {
        Table table = metastore.catalog.table(DB, "ten").deepCopy();
        table.putToParameters("metadata_location", metadata);
        metastore.catalog.alter_table(DB, "ten", table);
    }

    @Test
    void aFailedCheckSendsReadsToTheMetastoreUntilItIsBack() throws Exception {
        startCaching(ALL_TABLES);
        fill(TEN);
        try (AutoCloseable down = metastore.on(CHECK, ScriptedMetastore.HANG_UP)) {
            assertThat(hits(TEN, TEN, TEN)).containsOnly(false);
            assertThat(rig.admin.metric("cache_failing")).isOne();
        }

        rig.admin.awaitMetric("cache_failing", 0);
        assertThat(hits(TEN, TEN)).containsExactly(false, true);
    }

    @Test
    void nothingIsCachedUnlessEveryMetastoreLogsItsChanges() throws Exception {
        try (ScriptedMetastore silent = Metastores.scripted();
                Rig two = new Rig(
                        metastore,
                        "",
                        "metastore: {uris: ['%s', '%s']}"
                                .formatted(Loopback.uri(metastore.port()), Loopback.uri(silent.port())))) {
            two.setPolicy("{version: 1, cache: {" + ALL_TABLES + "}}");
            eventually(() ->
                    assertThat(two.admin.get("/policy").body()).contains(silent.port() + " does not log its changes"));
            var api = two.api();

            TEN.on(api);
            TEN.on(api);

            assertThat(two.admin.metric("cache_lookups_total{result=\"bypass\""))
                    .isEqualTo(2);
        }
    }

    @Test
    void aLargeReplyStreamsPast() throws Exception {
        startCaching(ALL_TABLES);
        int megabytes = (int) (Runtime.getRuntime().maxMemory() >> 20) / 60;
        metastore.on("get_all_tables", call -> Collections.nCopies(megabytes, "x".repeat(1 << 20)));

        assertThat(hits(TABLE_NAMES, TABLE_NAMES)).containsOnly(false);
        assertThat(rig.admin.metric("cache_bytes")).isZero();
    }

    @Test
    void theStoreShrinksToWhatTheBudgetHasLeft() {
        MemoryBudget budget = new MemoryBudget(600_000);
        ReplyStore store = new ReplyStore(new ChangeStamps(), budget, rig.clock);
        Message reply = MetastoreClient.request("get_table", Struct.EMPTY.with(0, Value.string("x".repeat(1000))));
        for (int i = 0; i < 1000; i++) {
            store.put(
                    new ReadKey(HashCode.fromInt(i), "get_table", ByteBuffer.allocate(1)),
                    new ReplyStore.Stamped<>(reply, CacheScope.EVERYTHING, 0, 0, 0));
        }
        assertThat(store.bytes()).isBetween(90_000L, 100_000L);

        budget.overdraw(580_000);
        store.fitBudget();

        assertThat(store.bytes()).isBetween(1L, 20_000L);
    }
}
