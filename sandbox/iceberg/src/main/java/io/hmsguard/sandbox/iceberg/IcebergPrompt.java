package io.hmsguard.sandbox.iceberg;

import io.hmsguard.sandbox.child.SqlPrompt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/**
 * Commits to Iceberg tables in a Hive catalog. The commands are {@code create TABLE URI LOCKS}, {@code files TABLE URI},
 * {@code metadata TABLE URI}, and {@code append TABLE COMMITS URIS...}, which runs one writer for each list of URIs and
 * returns the files that were committed. With {@code append-in-one-job}, the writers share a catalog.
 */
public final class IcebergPrompt {
    private IcebergPrompt() {}

    public static void main(String[] args) throws Exception {
        SqlPrompt.serve(line -> {
            List<String> words = List.of(line.split(" ", -1));
            TableIdentifier table = TableIdentifier.parse(words.get(1));
            return switch (words.get(0)) {
                case "create" -> create(table, words.get(2), words.get(3));
                case "append", "append-in-one-job" ->
                    append(
                            table,
                            Integer.parseInt(words.get(2)),
                            words.subList(3, words.size()),
                            !words.get(0).equals("append"));
                case "metadata" -> metadata(catalog(words.get(2), "reader").loadTable(table));
                default -> files(catalog(words.get(2), "reader").loadTable(table));
            };
        });
    }

    /** Catalogs with different names share neither connections nor Iceberg's lock within the JVM, like separate jobs. */
    private static HiveCatalog catalog(String uris, String name) {
        Configuration conf = new Configuration();
        conf.set("iceberg.hive.lock-check-max-wait-ms", "100");
        conf.set("sandbox.catalog", name);
        HiveCatalog catalog = new HiveCatalog();
        catalog.setConf(conf);
        catalog.initialize(name, Map.of("uri", uris, "client-pool-cache-keys", "conf:sandbox.catalog"));
        return catalog;
    }

    private static List<String> create(TableIdentifier table, String uri, String locks) {
        Schema schema = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
        Map<String, String> properties = Map.of(
                "engine.hive.lock-enabled", locks,
                "commit.retry.num-retries", "200",
                "commit.retry.min-wait-ms", "5",
                "commit.retry.max-wait-ms", "500");
        catalog(uri, "reader").createTable(table, schema, PartitionSpec.unpartitioned(), properties);
        return List.of();
    }

    private static List<String> append(TableIdentifier name, int commits, List<String> uris, boolean oneJob)
            throws InterruptedException, ExecutionException {
        List<Callable<List<String>>> writers = new ArrayList<>();
        for (String uri : uris) {
            String prefix = "/data/" + writers.size() + "-";
            HiveCatalog catalog = catalog(uri, name + "-job-" + (oneJob ? 0 : writers.size()));
            writers.add(() -> {
                List<String> committed = new ArrayList<>();
                for (int i = 0; i < commits; i++) {
                    String path = prefix + i + ".parquet";
                    Table table = catalog.loadTable(name);
                    table.newFastAppend()
                            .appendFile(DataFiles.builder(table.spec())
                                    .withPath(path)
                                    .withFileSizeInBytes(1)
                                    .withRecordCount(1)
                                    .build())
                            .commit();
                    committed.add(path);
                }
                return committed;
            });
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<String> committed = new ArrayList<>();
            for (Future<List<String>> writer : threads.invokeAll(writers)) {
                committed.addAll(writer.get());
            }
            return committed;
        } finally {
            threads.shutdown();
        }
    }

    private static List<String> files(Table table) throws IOException {
        List<String> files = new ArrayList<>();
        try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
            tasks.forEach(task -> files.add(task.file().location()));
        }
        return files;
    }

    private static List<String> metadata(Table table) {
        Set<String> files = new TreeSet<>(ReachableFileUtil.metadataFileLocations(table, false));
        for (Snapshot snapshot : table.snapshots()) {
            files.add(snapshot.manifestListLocation());
            snapshot.allManifests(table.io()).forEach(manifest -> files.add(manifest.path()));
        }
        return List.copyOf(files);
    }
}
