package io.hmsguard.freshness;

import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Schemas;
import io.hmsguard.testing.SharedHdfs;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaParseException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;

/**
 * Stands in for Impala's catalog, which cannot be installed. It keeps a stale cache over the metastore and the file
 * system, changes that only as Impala's source says each statement does, and rejects what Impala's grammar does.
 */
final class ImpalaStandIn implements Coordinator.Catalog {
    private static final String LITERAL = "NULL|-?\\d+|'(?:[^'\\\\]|\\\\.)*'";
    private static final String PAIR = "`(\\w+)`=(" + LITERAL + ")";
    private static final Pattern STATEMENT =
            Pattern.compile("(REFRESH|INVALIDATE METADATA) `(\\w{1,128})`\\.`(\\w{1,128})`(?: PARTITION \\((" + PAIR
                    + "(?:, " + PAIR + ")*)\\))?");

    private record Part(String location, Set<String> files) {}

    /** Impala chooses a table's kind when it loads it, and no REFRESH changes that. */
    private record Loaded(Table table, boolean iceberg, List<String> columns, Map<String, Part> partitions) {}

    private final IntSupplier metastorePort;

    /** A table that is known but not loaded has no value. */
    private final Map<String, Optional<Loaded>> tables = new HashMap<>();

    /** Why a table's first load failed. Impala gives that to every query and REFRESH until the table is invalidated. */
    private final Map<String, String> failedLoads = new HashMap<>();

    private final List<String> statements = new CopyOnWriteArrayList<>();
    private final List<String> rejected = new CopyOnWriteArrayList<>();

    /** Whether it lacks the query options of Impala 4. */
    volatile boolean version3;

    /** Locations that it has no permission to list. */
    final Set<String> unreadable = ConcurrentHashMap.newKeySet();

    /** For so many invalidations, it cannot reach the metastore. */
    final AtomicInteger blindInvalidations = new AtomicInteger();

    /** For so many refreshes of a whole loaded table, it cannot reach the metastore. The table stays as it was. */
    final AtomicInteger blindRefreshes = new AtomicInteger();

    /** Refreshes that asked for every partition's definition. */
    final AtomicInteger fullReloads = new AtomicInteger();

    ImpalaStandIn(IntSupplier metastorePort) {
        this.metastorePort = metastorePort;
    }

    /** Makes it know and load a table, as its start and a first query would have. */
    synchronized void load(String table) throws Exception {
        tables.put(table, Optional.of(read(table, null, false)));
    }

    /** The same, but the load ends with that {@code TableLoadingException}. */
    synchronized void failToLoad(String table, String why) {
        tables.put(table, Optional.empty());
        failedLoads.put(table, why);
    }

    synchronized boolean isIceberg(String table) throws Exception {
        return query(table).iceberg;
    }

    synchronized boolean knows(String table) {
        return tables.containsKey(table);
    }

    /** What a query would read: each file as its partition's name, a colon and its own name. */
    synchronized Set<String> files(String table) throws Exception {
        Set<String> files = new TreeSet<>();
        query(table).partitions.forEach((name, part) -> part.files.forEach(file -> files.add(name + ":" + file)));
        return files;
    }

    synchronized List<String> columns(String table) throws Exception {
        return query(table).columns;
    }

    List<String> statements() {
        return List.copyOf(statements);
    }

    /** Statements that no Impala would have parsed or analysed, whatever its cache held. */
    List<String> rejected() {
        return List.copyOf(rejected);
    }

    private Loaded query(String table) throws Exception {
        assertThat(tables).as("the tables that Impala knows").containsKey(table);
        loadIfNeeded(table);
        assertThat(failedLoads).as("the tables that Impala has failed to load").doesNotContainKey(table);
        return tables.get(table).orElseThrow();
    }

    private void loadIfNeeded(String table) throws Exception {
        try {
            if (tables.get(table).isEmpty() && !failedLoads.containsKey(table)) {
                load(table);
            }
        } catch (NoSuchObjectException e) {
            failToLoad(table, "Table " + DB + "." + table + " no longer exists in the Hive MetaStore.");
        } catch (IOException e) {
            failToLoad(table, e.getMessage());
        }
    }

    @Override
    public synchronized Callable<?> analyse(String sql, Map<String, String> options) {
        statements.add(sql.replace("`", "").replaceAll(DB + "\\.\\w+", "t"));
        Matcher parts = STATEMENT.matcher(sql);
        if (!parts.matches() || (sql.startsWith("INVALIDATE") && parts.group(4) != null)) {
            throw reject(sql, "ParseException: Syntax error in line 1");
        }
        String table = parts.group(3);
        boolean knownPartitionsToo = options.containsKey("REFRESH_UPDATED_HMS_PARTITIONS");
        if (knownPartitionsToo && version3) {
            throw new IllegalStateException("Invalid query option: REFRESH_UPDATED_HMS_PARTITIONS");
        } else if (sql.startsWith("INVALIDATE")) {
            return () -> invalidate(table);
        } else if (!tables.containsKey(table)) {
            throw new IllegalStateException("AnalysisException: Table does not exist: " + DB + "." + table);
        }
        if (parts.group(4) != null && failedLoads.containsKey(table)) {
            // Only a partition clause makes the coordinator load the table.
            throw new IllegalStateException(
                    "AnalysisException: Failed to load metadata for table: '%s.%s'\nCAUSED BY: TableLoadingException: %s"
                            .formatted(DB, table, failedLoads.get(table)));
        }
        fullReloads.addAndGet(knownPartitionsToo ? 1 : 0);
        return () -> refresh(sql, table, parts.group(4), knownPartitionsToo);
    }

    private IllegalStateException reject(String sql, String error) {
        rejected.add(sql);
        return new IllegalStateException(error);
    }

    private synchronized boolean invalidate(String table) throws Exception {
        failedLoads.remove(table);
        try (Client metastore = connect()) {
            if (blindInvalidations.getAndDecrement() > 0) {
                throw new NoSuchObjectException("it makes no difference between the two");
            }
            AvroTables.read(metastore.api(), table);
            return tables.put(table, Optional.empty()) != null;
        } catch (NoSuchObjectException e) {
            if (tables.remove(table) == null) {
                throw new IllegalStateException("TableNotFoundException: Table not found: " + DB + "." + table);
            }
            return true;
        }
    }

    private synchronized boolean refresh(String sql, String table, String clause, boolean knownPartitionsToo)
            throws Exception {
        Loaded before = tables.get(table).orElse(null);
        try {
            if (before == null) {
                loadIfNeeded(table);
                if (failedLoads.containsKey(table)) {
                    throw new IOException(failedLoads.get(table));
                }
            } else if (clause != null) {
                reloadPartition(before, partitionName(sql, before.table, clause));
            } else if (blindRefreshes.getAndDecrement() > 0) {
                throw new NoSuchObjectException("it makes no difference between the two");
            } else {
                tables.put(table, Optional.of(read(table, before, knownPartitionsToo)));
            }
            return true;
        } catch (NoSuchObjectException e) {
            throw new IllegalStateException(
                    "TableLoadingException: Error loading metadata for table: " + DB + "." + table);
        } catch (IOException e) {
            throw new IllegalStateException("TableLoadingException: " + e.getMessage());
        }
    }

    private Client connect() throws IOException, TException {
        return Client.connect(metastorePort.getAsInt());
    }

    /** In the statement's order, with numbers in their shortest form and escapes left in, as Impala makes it. */
    private String partitionName(String sql, Table table, String clause) {
        Map<String, String> types = new HashMap<>();
        table.getPartitionKeys().forEach(key -> types.put(key.getName(), key.getType()));
        StringJoiner name = new StringJoiner("/");
        for (MatchResult pair : Pattern.compile(PAIR).matcher(clause).results().toList()) {
            String type = types.remove(pair.group(1));
            String literal = pair.group(2);
            if (type == null
                    || (!literal.equals("NULL") && literal.startsWith("'") == type.endsWith("int"))
                    || table.getParameters().containsKey("transactional")) {
                throw reject(sql, "AnalysisException: the partition spec does not fit the table");
            }
            String value = literal.equals("NULL") || literal.equals("''")
                    ? "__HIVE_DEFAULT_PARTITION__"
                    : literal.startsWith("'")
                            ? literal.substring(1, literal.length() - 1)
                            : Long.toString(Long.parseLong(literal));
            name.add(pair.group(1) + "="
                    + Pattern.compile("[\"#%'*/:=?\\\\{\\[\\]^]")
                            .matcher(value)
                            .replaceAll(c -> "%%%02X".formatted((int) c.group().charAt(0))));
        }
        if (!types.isEmpty()) {
            throw reject(sql, "AnalysisException: Items in partition spec must exactly match the partition columns");
        }
        return name.toString();
    }

    private void reloadPartition(Loaded loaded, String name) throws Exception {
        try (Client metastore = connect()) {
            List<Partition> found =
                    metastore.api().get_partitions_by_names(DB, loaded.table.getTableName(), List.of(name));
            if (found.isEmpty()) {
                loaded.partitions.remove(name);
            } else {
                loaded.partitions.put(name, list(found.get(0).getSd().getLocation(), loaded.partitions.get(name)));
            }
        }
    }

    /** A partition that is known keeps its location, unless its definition is asked for too. */
    private Loaded read(String name, Loaded before, boolean knownPartitionsToo) throws Exception {
        try (Client metastore = connect()) {
            Table table = AvroTables.read(metastore.api(), name);
            Map<String, Part> known = before == null ? Map.of() : before.partitions;
            Map<String, Part> partitions = new HashMap<>();
            if (table.getPartitionKeys().isEmpty()) {
                partitions.put("", list(table.getSd().getLocation(), known.get("")));
            }
            for (String partition : metastore.api().get_partition_names(DB, name, Metastores.ALL)) {
                Part old = known.get(partition);
                List<String> locations = old != null && !knownPartitionsToo
                        ? List.of(old.location)
                        : metastore.api().get_partitions_by_names(DB, name, List.of(partition)).stream()
                                .map(found -> found.getSd().getLocation())
                                .toList();
                for (String location : locations) {
                    partitions.put(partition, list(location, old));
                }
            }
            boolean iceberg = before == null
                    ? "ICEBERG".equalsIgnoreCase(table.getParameters().get("table_type"))
                    : before.iceberg;
            return new Loaded(table, iceberg, columnsOf(table), partitions);
        }
    }

    /** Unlike Hive, Impala looks at the SerDe's properties first. */
    private static List<String> columnsOf(Table table) throws IOException {
        String url = Stream.of(table.getSd().getSerdeInfo().getParameters(), table.getParameters())
                .filter(Objects::nonNull)
                .map(properties -> properties.get(Schemas.URL_KEY))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        if (url == null) {
            return table.getSd().getCols().stream().map(FieldSchema::getName).toList();
        }
        String failed = "Failed to load metadata for table: " + DB + "." + table.getTableName() + "\nCAUSED BY: ";
        try (InputStream in = Disk.of(url).open(SharedHdfs.at(url))) {
            return new Schema.Parser()
                    .parse(in).getFields().stream().map(Schema.Field::name).toList();
        } catch (SchemaParseException e) {
            throw new IOException(failed + "SchemaParseException: " + e.getMessage(), e);
        } catch (IOException e) {
            throw new IOException(failed + "AnalysisException: Invalid avro.schema.url: " + url, e);
        }
    }

    private Part list(String location, Part before) throws IOException {
        if (unreadable.contains(location)) {
            throw new IOException((before == null ? "Loading" : "Refreshing")
                    + " file and block metadata for 1 paths for table t: failed to load 1 paths.");
        }
        Set<String> files = new HashSet<>();
        if (Disk.of(location).exists(SharedHdfs.at(location))) {
            for (FileStatus entry : Disk.of(location).listStatus(SharedHdfs.at(location))) {
                String name = entry.getPath().getName();
                if (!name.matches("[._].*|.*\\.(tmp|copying)")) {
                    files.addAll(entry.isDirectory() ? list(entry.getPath().toString(), before).files : Set.of(name));
                }
            }
        }
        return new Part(location, files);
    }
}
