package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.json.JsonMapper;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.sandbox.HourlyTable;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.SharedHdfs;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A table of its own for each test, a guard with quick timers on the system's clock, and the stand-in for Impala. */
abstract class WithImpala {
    static final String HOUR = "day=2026-01-01/hour=07";
    static final String REFRESH_HOUR = "REFRESH t PARTITION (day='2026-01-01', hour='07')";

    private static final AtomicInteger NEXT = new AtomicInteger();

    final ImpalaStandIn impala = new ImpalaStandIn(this::metastorePort);
    final String name = "rolled_" + NEXT.incrementAndGet() + "_t";

    @TempDir
    Path folder;

    Coordinator coordinator;
    Table table;
    Rig rig;

    @BeforeEach
    void startImpala() throws Exception {
        coordinator = new Coordinator(0, impala);
        table = HourlyTable.draft(DB, name, "file:" + folder.resolve("table"), "");
    }

    @AfterEach
    void stopAll() throws Exception {
        if (rig != null) {
            rig.close();
        }
        coordinator.close();
        assertThat(impala.rejected()).isEmpty();
    }

    void moveToHdfs() {
        table.getSd().setLocation(SharedHdfs.get().url(SharedHdfs.newFolder()));
    }

    void setKeys(String... namesAndTypes) {
        table.setPartitionKeys(Arrays.stream(namesAndTypes)
                .map(key -> key.split(" ", 2))
                .map(key -> new FieldSchema(key[0], key[1], null))
                .toList());
    }

    void createTable() throws Exception {
        store(table);
        impala.load(name);
    }

    /** In the metastore only, around the guard. */
    void store(Table draft) throws Exception {
        try (Client direct = Client.connect(metastorePort())) {
            direct.api().create_table(draft);
        }
    }

    int metastorePort() {
        return Metastores.hive4().port();
    }

    Rig newRig(String settings) throws Exception {
        return Rig.onSystemClock(settings);
    }

    /** Not stored yet. It has one file, which is named after its folder. */
    Partition partition(String hour, String path) throws IOException {
        roll(path + "/" + path.replaceAll("\\W", "") + ".avro");
        Partition partition =
                new Partition(List.of("d", hour), DB, name, 0, 0, table.getSd().deepCopy(), new HashMap<>());
        partition.getSd().setLocation(url(path));
        return partition;
    }

    String policy(String ruleKeys) {
        return "version: 1\nschemas: {roots: '%s', recheck: 100ms}\nfreshness: {poll-interval: 100ms, rules: {name: rolls, tables: 'risk.%s*', %s}}"
                .formatted(folder, name, ruleKeys);
    }

    String impalaSetting() {
        return "impala: {uris: '" + Loopback.uri(coordinator.port()) + "', min-interval: 50ms}";
    }

    /** Creates the table, and returns once the guard watches it. */
    void watch(String ruleKeys) throws Exception {
        createTable();
        startGuard(ruleKeys);
    }

    void startGuard(String ruleKeys) throws Exception {
        rig = newRig(impalaSetting());
        rig.setPolicy(policy(ruleKeys));
        eventually(() -> assertThat(rig.admin.metric(
                        ruleKeys.contains("watch: none") ? "watched_tables" : "scans_total{kind=\"sweep\""))
                .isPositive());
    }

    String url(String path) {
        return table.getSd().getLocation() + "/" + path;
    }

    String roll(String path) throws IOException {
        return Disk.roll(url(path));
    }

    HttpResponse<String> push(String... urls) throws Exception {
        return rig.admin.post("/api/v1/rolls", new JsonMapper().writeValueAsString(Map.of("paths", urls)));
    }

    void awaitVisible(String... files) {
        eventually(() -> assertThat(impala.files(name)).containsExactlyInAnyOrder(files));
    }

    /** Waits until passes of that kind that began after now have ended, and all that they found has been sent. */
    void awaitQuiet(String scans) throws Exception {
        String metric = "scans_total{kind=\"" + scans + "\"";
        double before = rig.admin.metric(metric);
        eventually(() -> assertThat(rig.admin.metric(metric)).isGreaterThan(before + 3));
        rig.admin.awaitMetric("freshness_pending", 0);
    }

    List<String> partitions() throws Exception {
        try (Client direct = Client.connect(metastorePort())) {
            return direct.api().get_partition_names(DB, name, Metastores.ALL);
        }
    }

    String page() throws Exception {
        return StringEscapeUtils.unescapeHtml4(
                rig.admin.get("/freshness?table=risk." + name).body());
    }
}
