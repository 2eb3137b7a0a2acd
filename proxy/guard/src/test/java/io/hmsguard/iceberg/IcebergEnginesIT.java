package io.hmsguard.iceberg;

import static io.hmsguard.testing.Conditions.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.FormatMethod;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Engine;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Iceberg tables in Spark and Trino. Metastores 4.0.1 and 3.1.3 share one database, and each has a guard: the catalogs
 * {@code lake} and {@code lake3}. The catalog {@code direct} has none. Spark's leads to 3.1.3, since it cannot use 4.0.1
 * by itself.
 */
@Tag("engines")
class IcebergEnginesIT {
    private static final String ALTER = "alter_table_with_environment_context";
    private static final String STATE_UNKNOWN = "Cannot determine whether the commit was successful";
    private static final int MANY = 2000;

    private static Postgres postgres;
    private static Metastore hive4;
    private static Metastore hive3;
    private static TappedGuard guard;
    private static TappedGuard guard3;
    private static Engine spark;
    private static Engine trino;

    private enum Sql {
        SPARK("string", "using iceberg partitioned by (desk) tblproperties ('write.format.default' = 'avro')"),
        TRINO("varchar", "with (partitioning = array['desk'], format = 'AVRO')");

        final String text;
        final String layout;

        Sql(String text, String layout) {
            this.text = text;
            this.layout = layout;
        }

        Engine engine() {
            return this == SPARK ? spark : trino;
        }

        Sql other() {
            return this == SPARK ? TRINO : SPARK;
        }

        @FormatMethod
        List<String> run(String statement, Object... values) throws IOException {
            return engine().rows(statement.formatted(values)).stream()
                    .map(row -> row.replace('\t', ' '))
                    .sorted()
                    .toList();
        }

        List<String> tablesIn(String database) throws IOException {
            return run("show tables in %s", database).stream()
                    .map(row -> this == SPARK ? row.split(" ", -1)[1] : row)
                    .sorted()
                    .toList();
        }

        String ownName(String purpose) {
            return purpose + "_" + name().toLowerCase(Locale.ROOT);
        }
    }

    @BeforeAll
    static void start() throws Exception {
        Programs.required("PostgreSQL", Postgres.findPrograms());
        postgres = Postgres.start();
        showLockTablesToHive3();
        hive4 = Metastore.logging(HiveVersion.HIVE_4_0, postgres, Metastore.QUICK_START, Map.of());
        guard = new TappedGuard(hive4);
        trino = new Engine(Engine.Kind.TRINO, guard.process.port());
        hive3 = Metastore.logging(HiveVersion.HIVE_3_1, postgres, Metastore.QUICK_START, Map.of());
        guard3 = new TappedGuard(hive3);
        spark = IcebergEngines.spark(guard.process.port(), catalogs(hive3));
        IcebergEngines.addCatalogs(trino, catalogs(hive4));
        Sql.TRINO.run("create schema direct.shared");
    }

    private static Map<String, String> catalogs(Metastore direct) {
        return Map.of("lake", guard.uri(), "lake3", guard3.uri(), "direct", Loopback.uri(direct.port()));
    }

    /** Hive 3 does not quote these names, so PostgreSQL looks for them in lower case. */
    private static void showLockTablesToHive3() throws SQLException {
        postgres.execute("""
                DO $$ DECLARE t record; BEGIN
                  FOR t IN SELECT table_name, string_agg(format('%I AS %s', column_name, column_name), ', ') AS columns
                      FROM information_schema.columns WHERE table_name IN ('HIVE_LOCKS', 'NEXT_LOCK_ID', 'AUX_TABLE')
                      GROUP BY table_name LOOP
                    EXECUTE format('CREATE VIEW %s AS SELECT %s FROM %I', t.table_name, t.columns, t.table_name);
                  END LOOP;
                END $$""");
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable started : new AutoCloseable[] {spark, trino, guard, guard3, hive3, hive4, postgres}) {
            if (started != null) {
                started.close();
            }
        }
    }

    @AfterEach
    void removeFault() {
        guard.tap.inject(Tap.NO_FAULT);
        guard.tap.forget();
    }

    @ParameterizedTest
    @EnumSource
    void aTablesLifeIsTheSameAsOnADirectConnection(Sql sql) throws Exception {
        List<List<String>> direct = createAppendMergeAndRename(sql, "direct." + sql.ownName("direct"));

        List<String> merged = List.of("1 fx 11 null", "3 rates 30 null", "4 credit 40 null", "5 fx 50 late");
        assertThat(direct)
                .containsExactly(
                        List.of("1 fx 10", "2 fx 20", "3 rates 30"), merged, List.of("deals"), List.of("gone"));
        for (String catalog : List.of("lake", "lake3")) {
            String database = sql.ownName(catalog);
            assertThat(createAppendMergeAndRename(sql, catalog + "." + database))
                    .as(catalog)
                    .isEqualTo(direct);
            assertThat(sql.other().run("select * from direct.%s.deals", database))
                    .isEqualTo(merged);
        }
        String table = sql.ownName("lake") + ".trades";
        eventually(() -> assertThat(guard.admin.changes("?table=" + table).stream()
                        .map(IcebergEnginesIT::kindOf)
                        .distinct())
                .containsExactly("rename", "Iceberg commit", "create"));
    }

    private static String kindOf(JsonNode change) {
        assertThat(change.get("outcome").asText()).isEqualTo("passed");
        return change.get("method").asText().startsWith("create")
                ? "create"
                : change.hasNonNull("to") ? "rename" : change.get("detail").asText();
    }

    /** The guard's schema rule would refuse the new and the renamed column in a Hive table of Avro files. */
    private static List<List<String>> createAppendMergeAndRename(Sql sql, String database) throws IOException {
        List<List<String>> seen = new ArrayList<>();
        String trades = database + ".trades";
        sql.run("create schema %s", database);
        sql.run("create table %s (id int, desk %s, amount int) %s", trades, sql.text, sql.layout);
        sql.run("insert into %s values (1, 'fx', 10), (2, 'fx', 20), (3, 'rates', 30)", trades);
        seen.add(sql.run("select * from %s", trades));
        sql.run("""
                merge into %s t
                using (select * from (values (1, 'fx', 11), (2, 'fx', 0), (4, 'credit', 40)) v (id, desk, amount)) s
                on t.id = s.id
                when matched and s.amount = 0 then delete
                when matched then update set amount = s.amount
                when not matched then insert (id, desk, amount) values (s.id, s.desk, s.amount)""", trades);
        sql.run("alter table %s add column note %s", trades, sql.text);
        sql.run("alter table %s rename column amount to price", trades);
        sql.run("alter table %s rename to %s.deals", trades, database);
        sql.run("insert into %s.deals values (5, 'fx', 50, 'late')", database);
        seen.add(sql.run("select id, desk, price, note from %s.deals", database));
        seen.add(sql.tablesIn(database));
        String error =
                String.valueOf(sql.engine().attempt("select * from " + trades).error());
        seen.add(List.of(error.matches(".*(cannot be found|does not exist).*") ? "gone" : error));
        return seen;
    }

    @Test
    void bothEnginesAppendToOneTableAtOnce() throws Exception {
        String table = newTable("busy", "'commit.retry.num-retries' = '20'");
        FutureTask<Void> inTrino = new FutureTask<>(() -> {
            for (int id = 5; id < 10; id++) {
                Sql.TRINO.run("insert into lake.%s values (%d)", table, id);
            }
            return null;
        });

        new Thread(inTrino, "trino").start();
        for (int id = 0; id < 5; id++) {
            Sql.SPARK.run("insert into lake.%s values (%d)", table, id);
        }
        inTrino.get();

        assertAllRead(table, IntStream.range(0, 10).mapToObj(Integer::toString).toArray(String[]::new));
    }

    /** The rival goes around the guard, which so learns nothing of its commit. */
    @ParameterizedTest
    @CsvSource({"SPARK, true, lock", "TRINO, true, lock", "SPARK, false, " + ALTER})
    void aCommitThatIsOvertakenIsMadeAgainOnTop(Sql sql, boolean locks, String overtakenAt) throws Exception {
        String table = newTable(sql.ownName("overtaken_" + locks), "'engine.hive.lock-enabled' = '" + locks + "'");
        AtomicBoolean overtaken = new AtomicBoolean();
        guard.tap.forget();
        guard.tap.inject((call, metastore) -> {
            if (call.method().equals(overtakenAt) && !overtaken.getAndSet(true)) {
                sql.other().run("insert into direct.%s values (1)", table);
            }
            return metastore.call(call.request());
        });

        sql.run("insert into lake.%s values (2)", table);

        assertThat(Collections.frequency(guard.tap.methods(), overtakenAt)).isGreaterThanOrEqualTo(2);
        assertAllRead(table, "1", "2");
    }

    @ParameterizedTest
    @EnumSource
    void aCommitWhoseReplyIsLostIsInTheTableOnce(Sql sql) throws Exception {
        String table = newTable(sql.ownName("cut"), "'comment' = ''");
        AtomicBoolean cut = new AtomicBoolean();
        guard.tap.inject((call, metastore) -> {
            byte[] reply = metastore.call(call.request());
            if (call.method().startsWith("alter_table") && !cut.getAndSet(true)) {
                throw new IOException("the reply is lost");
            }
            return reply;
        });

        String error = sql.engine()
                .attempt("insert into lake." + table + " values (1)")
                .error();

        if (sql == Sql.SPARK) {
            assertThat(error).isNull();
        } else {
            assertThat(error).contains("The table has been modified", STATE_UNKNOWN);
        }
        assertAllRead(table, "1");
        eventually(() -> assertThat(guard.admin.changes("?outcome=unknown&table=" + table))
                .singleElement()
                .matches(change -> change.get("calls").asInt() == 1));
    }

    /** The test frees the lock at once, which the metastore does only after {@code hive.txn.timeout}. */
    @Test
    void trinoWaitsBehindItsOwnLockIfThatReplyIsLost() throws Exception {
        String table = newTable("orphaned", "'comment' = ''");
        CompletableFuture<byte[]> lost = new CompletableFuture<>();
        guard.tap.inject((call, metastore) -> {
            byte[] reply = metastore.call(call.request());
            if (call.method().equals("lock") && lost.complete(reply)) {
                throw new IOException("the reply is lost");
            }
            return reply;
        });
        FutureTask<?> insert = new FutureTask<>(() -> Sql.TRINO.run("insert into lake.%s values (1)", table));

        new Thread(insert, "trino").start();
        eventually(() -> assertThat(guard.tap.methods()).contains("check_lock"));
        LockResponse lock =
                Messages.body(lost.get(), new ThriftHiveMetastore.lock_result()).getSuccess();
        try (Client direct = Client.connect(hive4.port())) {
            direct.api().unlock(new UnlockRequest(lock.getLockid()));
        }
        insert.get();

        assertAllRead(table, "1");
    }

    @Test
    void protectedTablesKeepTheirRowsAndFiles() throws Exception {
        Sql.TRINO.run("create table direct.shared.kept as select 1 as id");
        Sql.TRINO.run("create table direct.shared.frozen as select 1 as id");
        List<Path> files = filesOfProtectedTables();

        String rename = "alter table lake.shared.kept rename to lake.shared.moved";
        assertThat(trino.attempt("drop table lake.shared.kept").error()).contains("hms-guard: refused to drop");
        assertThat(trino.attempt(rename).error()).contains("hms-guard: refused a rename");
        assertThat(spark.attempt("drop table lake.shared.kept purge").error()).isEqualTo("Failed to drop shared.kept");
        assertThat(spark.attempt(rename).error()).startsWith("Failed to rename shared.kept");
        for (Engine engine : List.of(spark, trino)) {
            assertThat(engine.attempt("insert into lake.shared.frozen values (2)")
                            .error())
                    .contains("hms-guard: refused a write to shared.frozen", STATE_UNKNOWN);
        }

        eventually(() -> assertThat(guard.admin.changes("?outcome=denied&table=shared.kept"))
                .hasSizeGreaterThanOrEqualTo(4)
                .allMatch(change -> change.get("reason").asText().contains("rule \"production\" protects it")));
        assertThat(filesOfProtectedTables()).isNotEmpty().containsAll(files);
        assertAllRead("shared.frozen", "1");
        assertAllRead("shared.kept", "1");
        Sql.SPARK.run("truncate table lake.shared.kept");
        assertAllRead("shared.kept");
    }

    private static List<Path> filesOfProtectedTables() throws IOException {
        try (Stream<Path> files = Files.walk(hive4.warehouse())) {
            return files.filter(file -> file.toString().matches(".*/shared.db/(kept|frozen).*"))
                    .toList();
        }
    }

    @Test
    void aDatabaseOfTwoThousandTablesIsListedInBatches() throws Exception {
        Sql.SPARK.run("create schema lake.many");
        Sql.SPARK.run("create table lake.many.copy_0 (id int, desk string) using iceberg");
        Sql.TRINO.run("create table hive.many.plain (id int)");
        copyTable();
        List<String> iceberg =
                IntStream.range(0, MANY).mapToObj(n -> "copy_" + n).sorted().toList();
        List<String> all = Stream.concat(iceberg.stream(), Stream.of("plain")).toList();

        for (String catalog : List.of("direct", "lake", "lake3")) {
            assertThat(Sql.SPARK.tablesIn(catalog + ".many")).as(catalog).isEqualTo(iceberg);
            assertThat(Sql.TRINO.tablesIn(catalog + ".many")).as(catalog).isEqualTo(all);
        }
        for (TappedGuard each : List.of(guard, guard3)) {
            assertThat(each.admin.metric("reads_split")).isOne();
            assertThat(sizesOfTableReads(each.tap)).contains(300).allMatch(size -> size <= 300);
        }
    }

    /** Through the API this would take a minute. The copies name the same metadata file. */
    private static void copyTable() throws SQLException {
        postgres.execute("""
                CREATE TEMP TABLE copies AS SELECT t.*, n FROM `TBLS` t, generate_series(1, %d) n WHERE `TBL_NAME` = 'copy_0';
                INSERT INTO `TABLE_PARAMS` (`TBL_ID`, `PARAM_KEY`, `PARAM_VALUE`)
                    SELECT 1000000 + n, `PARAM_KEY`, `PARAM_VALUE` FROM copies JOIN `TABLE_PARAMS` USING (`TBL_ID`);
                UPDATE copies SET `TBL_ID` = 1000000 + n, `TBL_NAME` = 'copy_' || n;
                ALTER TABLE copies DROP n;
                INSERT INTO `TBLS` SELECT * FROM copies""".formatted(MANY - 1));
    }

    private static List<Integer> sizesOfTableReads(Tap tap) {
        List<Integer> sizes = new ArrayList<>();
        for (Tap.Seen call : tap.calls()) {
            if (call.method().startsWith("get_table_objects_by_name")) {
                // Every name in the request starts so.
                sizes.add(new String(call.request(), ISO_8859_1).split("copy_", -1).length - 1);
            }
        }
        return sizes;
    }

    private static String newTable(String name, String properties) throws IOException {
        Sql.SPARK.run("create table lake.shared.%s (id int) using iceberg tblproperties (%s)", name, properties);
        return "shared." + name;
    }

    private static void assertAllRead(String table, String... ids) throws IOException {
        assertThat(Sql.SPARK.run("select id from lake.%s", table)).containsExactly(ids);
        assertThat(Sql.TRINO.run("select id from lake.%s", table)).containsExactly(ids);
        assertThat(Sql.TRINO.run("select id from direct.%s", table)).containsExactly(ids);
    }
}
