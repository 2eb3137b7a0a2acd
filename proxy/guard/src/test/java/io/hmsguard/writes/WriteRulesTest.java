package io.hmsguard.writes;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveMethods;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.TableLocator;
import io.hmsguard.metastore.WriteTargets;
import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.AlterTableRequest;
import org.apache.hadoop.hive.metastore.api.DataOperationType;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteRulesTest {
    @AutoClose
    private final ScriptedMetastore metastore = Metastores.scripted();

    @AutoClose
    private final Rig rig = new Rig(metastore, "", "");

    WriteRulesTest() throws Exception {}

    private void rules(String rules) throws Exception {
        rig.setPolicy("{version: 1, writes: {rules: [" + rules + "]}}");
    }

    /** Hive 4.1's methods can be called only by their bytes, so all of these are. */
    private String send(String method, Struct arguments) throws Exception {
        try (Client client = Client.connect(rig.port())) {
            ByteBuffer request = MetastoreClient.request(method, arguments).bytes();
            byte[] bytes = new byte[request.remaining()];
            request.get(bytes);
            client.raw().send(bytes);
            return new String(client.raw().receive(), UTF_8);
        }
    }

    private static Struct nested(List<Integer> path, Struct inner) {
        return path.isEmpty()
                ? inner
                : Struct.EMPTY.with(
                        path.get(0), nested(path.subList(1, path.size()), inner).toValue());
    }

    private static Struct naming(HiveMethod method) {
        TableLocator locator = WriteTargets.ELSEWHERE.getOrDefault(method.name(), method.table());
        Struct names = Struct.EMPTY.with(locator.fields().database(), Value.string(" RISK"));
        return nested(
                locator.path(),
                locator.fields().table() < 0
                        ? names
                        : names.with(locator.fields().table(), Value.string("Big ")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            drop            ; 5  ; drop_(table|database).*
            truncate        ; 2  ; truncate_.*
            rename          ; 2  ; rename_.*
            drop-partitions ; 8  ; (drop|exchange)_partition.*
            all             ; 80 ; .*
            """)
    void aKindCoversEveryFormInTheApiAndNoOther(String kind, int atLeast, String methods) throws Exception {
        rules("{name: production, tables: 'risk.*', deny: " + kind + "}");
        metastore.on("(?!get).*", ScriptedMetastore.UNKNOWN_METHOD);
        List<HiveMethod> writes = HiveMethods.ALL.stream()
                .filter(method -> WriteTargets.mayHaveAny(method)
                        && (method.table() != null || WriteTargets.ELSEWHERE.containsKey(method.name())))
                .toList();
        List<String> denied = new ArrayList<>();
        for (HiveMethod method : writes) {
            if (send(method.name(), naming(method)).contains("rule \"production\" protects")) {
                denied.add(method.name());
            }
        }

        assertThat(denied)
                .isEqualTo(writes.stream()
                        .map(HiveMethod::name)
                        .filter(name -> name.matches(methods))
                        .toList())
                .hasSizeGreaterThanOrEqualTo(atLeast);
        assertThat(metastore.methods()).doesNotContainAnyElementsOf(denied);
    }

    @Test
    void nothingIsDeniedByDefaultAndTheFirstMatchWins() throws Exception {
        rig.as("ann").drop_table(DB, "small", true);
        rules(
                "{name: admins, users: hive, deny: []}, {name: production, tables: 'risk.*', deny: drop, message: Ask the platform team.}");
        var ann = rig.as("ann");

        assertRefused(() -> ann.drop_table("@hive#risk", "ten", true))
                .startsWith(
                        "hms-guard: refused to drop risk.ten: rule \"production\" protects it (deny: drop). Ask the platform team.");
        assertThat(ann.get_all_tables(DB)).contains("ten").doesNotContain("small");
        rig.as("hive").drop_table(DB, "ten", true);
        assertThat(ann.get_all_tables(DB)).doesNotContain("ten");
    }

    @Test
    void aRenameIsAnAlterThatChangesTheName() throws Exception {
        rules("{name: fixed, tables: risk.big, deny: rename}, {name: closed, tables: 'risk.closed*', deny: all}");
        var api = rig.api();
        Table big = metastore.catalog.table(DB, "big").deepCopy();
        api.alter_table(DB, "BIG", big);

        Table moved = big.deepCopy();
        moved.setDbName("scratch");
        assertRefused(() -> api.alter_table(DB, "big", moved)).contains("a rename on risk.big");
        assertRefused(() -> api.alter_table_with_cascade(DB, "big", moved, true));
        assertRefused(() -> api.alter_table_with_environment_context(DB, "big", moved, new EnvironmentContext()));
        assertRefused(() -> api.alter_table_req(new AlterTableRequest(DB, "big", moved)));

        big.setTableName("closed_1");
        assertRefused(() -> api.alter_table(DB, "ten", big)).contains("a write to risk.closed_1");
        assertRefused(() -> api.exchange_partitions(Map.of("desk", "a"), DB, "ten", DB, "closed_2"))
                .contains("a write to risk.closed_2");
    }

    @Test
    void aDatabaseIsProtectedByTheTablesThatItHolds() throws Exception {
        rules("{name: ledgers, tables: '*.big', deny: drop}");
        metastore.on("drop_database", call -> null);
        var api = rig.api();

        assertRefused(() -> api.drop_database(DB, true, true))
                .contains("to drop the database risk", "its table risk.big");
        api.drop_database("scratch", true, true);

        metastore.once(
                "get_all_tables",
                call -> call.args(ThriftHiveMetastore.get_all_tables_args.class)
                                .getDb_name()
                                .startsWith("@hive#")
                        ? call.proceed()
                        : List.of());
        assertRefused(() -> api.drop_database("@hive#" + DB, true, true))
                .as("where the default catalog is another")
                .contains("its table risk.big");

        metastore.once("get_all_tables", ScriptedMetastore.fails(new MetaException("no database")));
        assertRefused(() -> api.drop_database("scratch", true, true)).contains("did not list them");
        assertThat(metastore.methods()).containsOnlyOnce("drop_database");
    }

    @Test
    void anObservedRuleRecordsAndLiftsNothing() throws Exception {
        rules("{name: trial, mode: observe, deny: all}, {name: production, tables: risk.big, deny: drop}");

        rig.api().drop_table(DB, "small", true);
        assertRefused(() -> rig.api().drop_table(DB, "big", true));

        assertThat(rig.admin.awaitIncidents(3))
                .map(incident -> String.join(
                        " ",
                        incident.get("rule").asText(),
                        incident.get("table").asText(),
                        incident.get("outcome").asText()))
                .containsExactlyInAnyOrder(
                        "writes:trial risk.small would-refuse",
                        "writes:trial risk.big would-refuse",
                        "writes:production risk.big refused");
    }

    @Test
    void allDeniesALockForWritingAndNotOneForReading() throws Exception {
        rules("{name: frozen, tables: risk.big, deny: all}");
        metastore.on("lock", call -> new LockResponse(7, LockState.ACQUIRED));
        LockComponent component = new LockComponent(LockType.SHARED_READ, LockLevel.TABLE, DB);
        component.setTablename("big");
        LockRequest request = new LockRequest(List.of(component), "ann", "host");

        component.setOperationType(DataOperationType.SELECT);
        assertThat(rig.api().lock(request).getLockid()).isEqualTo(7);
        component.setOperationType(DataOperationType.INSERT);
        assertRefused(() -> rig.api().lock(request));
    }

    @Test
    void aRuleMustSayWhatItDenies() {
        assertThatThrownBy(() -> rules("{name: a, tables: 'risk.*'}, {name: b, deny: [delete]}"))
                .hasMessageContainingAll("deny: missing", "drop or truncate or rename or drop-partitions or all");
    }
}
