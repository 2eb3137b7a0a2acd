package io.hmsguard.freshness;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.FilerFiles;
import io.hmsguard.sandbox.SeaweedFS;
import io.hmsguard.sandbox.StoreProxy;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.SharedS3;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** The table of {@link WithRolledTable} in SeaweedFS, which the guard reaches through a proxy. */
abstract class WithTableInS3 extends WithRolledTable {
    /** This bucket is apart from that of other tests, since one test deletes it. */
    static final String BUCKET = "rolls";

    private static final AtomicInteger NEXT = new AtomicInteger();

    private final String prefix = "test" + NEXT.incrementAndGet() + "/";
    final Map<String, String> hadoopChanges = new HashMap<>();
    StoreProxy proxy;
    FilerFiles filer;
    private FileSystem files;

    @BeforeAll
    static void createBucket() {
        if (NEXT.get() == 0) {
            SharedS3.get().createBucket(BUCKET);
        }
    }

    @BeforeEach
    void startProxy() throws Exception {

        proxy = new StoreProxy(SharedS3.get().port());
        filer = new FilerFiles(SharedS3.get());
    }

    @AfterEach
    @Override
    void stopAll() throws Exception {
        try (StoreProxy last = proxy;
                FileSystem writer = files) {
            super.stopAll();
        }
    }

    @Override
    String url(String path) {
        return "s3a://" + BUCKET + "/" + prefix + path;
    }

    @Override
    String roll(String path) {
        filer.write(List.of(url(path)));
        return url(path);
    }

    /** Writes a file in each folder, and returns once the store's clock, which counts seconds, makes them old. */
    void writeOld(Stream<String> folders) {
        filer.write(folders.map(path -> url(path + "/old.avro")).toList());
        long second = Instant.now().getEpochSecond();
        eventually(() -> assertThat(Instant.now().getEpochSecond()).isGreaterThan(second));
    }

    void setKeys(String... names) throws Exception {
        Table changed = table.deepCopy();
        changed.setPartitionKeys(Arrays.stream(names)
                .map(name -> new FieldSchema(name, "string", null))
                .toList());
        metastore.catalog.drop_table(DB, "t", false);
        metastore.catalog.create_table(changed);
        table = changed;
    }

    /** S3A's own retries would only make the tests slow. */
    @Override
    String settings() throws IOException {
        Map<String, String> settings = SeaweedFS.hadoopSettings(proxy.port());
        settings.putAll(Map.of("fs.s3a.retry.limit", "0", "fs.s3a.attempts.maximum", "0"));
        settings.putAll(hadoopChanges);
        return impalaSetting() + "\n" + SharedS3.setting(settings);
    }

    /** Returns the bucket as a writer has it. */
    FileSystem files() throws IOException {
        if (files == null) {
            files = FileSystem.newInstance(URI.create(url("")), SharedS3.files().getConf());
        }
        return files;
    }

    double scans(String kind) throws Exception {
        return rig.admin.metric("scans_total{kind=\"" + kind + "\"");
    }

    void awaitScans(String kind, int more) throws Exception {
        double before = scans(kind);
        eventually(() -> assertThat(scans(kind)).isGreaterThanOrEqualTo(before + more));
    }

    /** Starts a guard with the default intervals, whose time passes only in {@link #pollOnce}. */
    void watchByDefault(String ruleKeys) throws Exception {
        rig = new Rig(metastore, "", settings());
        rig.setPolicy("version: 1\nfreshness: {rules: {name: rolls, tables: 'risk.*', %s}}".formatted(ruleKeys));
        eventually(() ->
                assertThat(scans(ruleKeys.contains("push") ? "sweep" : "poll")).isOne());
    }

    /** Lets one default interval pass, and returns the requests of its poll. */
    List<String> pollOnce() throws Exception {
        int before = proxy.requests().size();
        double polls = scans("poll");
        rig.clock.advance(Duration.ofSeconds(10));
        eventually(() -> assertThat(scans("poll")).isEqualTo(polls + 1));
        List<String> all = proxy.requests();
        return all.subList(before, all.size());
    }

    /** Moves the clock by less than another poll would need. */
    void awaitSoon(ThrowingRunnable assertion) {
        eventually(() -> {
            rig.clock.advance(Duration.ofMillis(10));
            assertion.run();
        });
    }

    /** Posts the event that AWS would send. */
    String announce(String event, String path) throws Exception {
        return rig.admin
                .post(
                        "/api/v1/rolls",
                        S3Events.aws(
                                event,
                                BUCKET,
                                URLEncoder.encode(prefix + path, UTF_8).replace("%2F", "/")))
                .body();
    }
}
