package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.json.JsonMapper;
import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The table {@code risk.t} with the key {@code h int}, in a scripted metastore, and an Impala that only takes notes. */
abstract class WithRolledTable {
    static final String ADD = "add-partitions: true";

    /** Without quotes or the database. */
    final List<String> statements = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    ScriptedMetastore metastore;
    Table table;
    Rig rig;
    private Coordinator coordinator;

    @BeforeEach
    void startServers() throws Exception {
        metastore = new ScriptedMetastore();
        coordinator = new Coordinator(0, (sql, options) -> {
            statements.add(sql.replace("`", "").replace(DB + ".", ""));
            return () -> true;
        });
        table = draft("t");
        metastore.catalog.create_table(table);
    }

    @AfterEach
    void stopAll() throws Exception {
        if (rig != null) {
            rig.close();
        }
        coordinator.close();
        metastore.close();
    }

    static String refresh(int hour) {
        return "REFRESH t PARTITION (h=" + hour + ")";
    }

    Table draft(String name) {
        Table draft = HourlyTable.draft(DB, name, url(name), "");
        draft.setPartitionKeys(List.of(new FieldSchema("h", "int", null)));
        return draft;
    }

    String url(String path) {
        return "file:" + folder + "/" + path;
    }

    String roll(String path) throws IOException {
        return Disk.roll(url(path));
    }

    Partition partition(String hour, String location) {
        Partition partition =
                new Partition(List.of(hour), DB, "t", 0, 0, table.getSd().deepCopy(), new HashMap<>());
        partition.getSd().setLocation(location);
        return partition;
    }

    /** Around the guard. */
    void addPartition(String hour, String path) throws Exception {
        metastore.catalog.add_partition(partition(hour, url(path)));
    }

    List<String> partitions() throws Exception {
        return metastore.catalog.get_partition_names(DB, "t", Metastores.ALL);
    }

    String impalaSetting() {
        return "impala: {uris: '" + Loopback.uri(coordinator.port()) + "', min-interval: 50ms}";
    }

    String settings() throws IOException {
        return impalaSetting();
    }

    void setRule(String keys) throws Exception {
        rig.setPolicy("version: 1\nfreshness: {poll-interval: 50ms, rules: {name: rolls, tables: 'risk.*', %s}}"
                .formatted(keys));
    }

    void watch(String ruleKeys) throws Exception {
        rig = Rig.onSystemClock(metastore, settings());
        setRule(ruleKeys);
        eventually(this::assertSwept);
    }

    /** Time then passes only in {@link #asTimePasses}. */
    void watchOnManualClock(String ruleKeys) throws Exception {
        rig = new Rig(metastore, "", settings());
        setRule(ruleKeys);
        eventually(this::assertSwept);
    }

    void assertSwept() throws Exception {
        assertThat(rig.admin.metric("scans_total{kind=\"sweep\"")).isPositive();
    }

    void asTimePasses(ThrowingRunnable assertion) {
        eventually(() -> {
            rig.clock.advance(Duration.ofSeconds(2));
            assertion.run();
        });
    }

    HttpResponse<String> push(String... urls) throws Exception {
        return rig.admin.post("/api/v1/rolls", new JsonMapper().writeValueAsString(Map.of("paths", urls)));
    }

    void awaitStatements(String... expected) {
        eventually(() -> assertThat(statements).containsExactlyInAnyOrder(expected));
    }

    long callsTo(String method) {
        return metastore.methods().stream().filter(method::equals).count();
    }

    String page() throws Exception {
        return StringEscapeUtils.unescapeHtml4(
                rig.admin.get("/freshness?table=risk.t").body());
    }
}
