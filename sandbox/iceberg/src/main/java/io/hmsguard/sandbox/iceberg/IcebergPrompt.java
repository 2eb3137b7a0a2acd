package io.hmsguard.sandbox.iceberg;

import io.hmsguard.sandbox.child.SqlPrompt;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/**
 * Commits to Iceberg tables through Hive's locks. The commands are {@code create TABLE URI}, {@code files TABLE URI},
 * and {@code append TABLE COMMITS URI...}, which runs one writer for each URI and returns the files that were committed.
 */
public final class IcebergPrompt {
    private static final Map<String, HiveCatalog> CATALOGS = new ConcurrentHashMap<>();

    private IcebergPrompt() {}

    public static void main(String[] args) throws Exception {
        SqlPrompt.serve(line -> {
            List<String> words = List.of(line.split(" ", -1));
            TableIdentifier table = TableIdentifier.parse(words.get(1));
            return switch (words.get(0)) {
                case "create" -> create(table, words.get(2));
                case "append" -> append(table, Integer.parseInt(words.get(2)), words.subList(3, words.size()));
                default -> files(table, words.get(2));
            };
        });
    }

    private static HiveCatalog catalog(String uri) {
        return CATALOGS.computeIfAbsent(uri, unknown -> {
            Configuration conf = new Configuration();
            conf.set("iceberg.hive.lock-check-max-wait-ms", "100");
            HiveCatalog catalog = new HiveCatalog();
            catalog.setConf(conf);
            catalog.initialize("sandbox", Map.of("uri", uri, "clients", "4"));
            return catalog;
        });
    }

    private static List<String> create(TableIdentifier table, String uri) {
        Schema schema = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
        Map<String, String> patient = Map.of(
                "commit.retry.num-retries", "200", "commit.retry.min-wait-ms", "5", "commit.retry.max-wait-ms", "100");
        catalog(uri).createTable(table, schema, PartitionSpec.unpartitioned(), patient);
        return List.of();
    }

    private static List<String> append(TableIdentifier name, int commits, List<String> uris)
            throws InterruptedException, ExecutionException {
        List<Callable<List<String>>> writers = new ArrayList<>();
        for (String uri : uris) {
            String prefix = "/data/" + writers.size() + "-";
            writers.add(() -> {
                List<String> committed = new ArrayList<>();
                for (int i = 0; i < commits; i++) {
                    String path = prefix + i + ".parquet";
                    Table table = catalog(uri).loadTable(name);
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

    private static List<String> files(TableIdentifier name, String uri) throws Exception {
        List<String> files = new ArrayList<>();
        try (CloseableIterable<FileScanTask> tasks =
                catalog(uri).loadTable(name).newScan().planFiles()) {
            tasks.forEach(task -> files.add(task.file().location()));
        }
        return files;
    }
}
