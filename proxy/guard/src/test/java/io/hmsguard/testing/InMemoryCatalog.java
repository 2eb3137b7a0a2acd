package io.hmsguard.testing;

import com.facebook.fb303.fb_status;
import io.hmsguard.sandbox.SampleTable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.AddPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.AddPartitionsResult;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetCatalogsResponse;
import org.apache.hadoop.hive.metastore.api.GetPartitionNamesPsRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionNamesPsResponse;
import org.apache.hadoop.hive.metastore.api.GetPartitionsByNamesRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionsByNamesResult;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.GetTableResult;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.apache.hadoop.hive.metastore.api.GetTablesResult;
import org.apache.hadoop.hive.metastore.api.InvalidObjectException;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PartitionsRequest;
import org.apache.hadoop.hive.metastore.api.PartitionsResponse;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;

/**
 * The databases, tables and partitions of a {@link ScriptedMetastore}. Each public method is the Thrift method of that
 * name, with the errors of Hive 4.0.1; any other is unknown to it. It touches no files.
 */
public final class InMemoryCatalog {
    public static final Path WAREHOUSE = Path.of("/warehouse");

    private static final Pattern SPECIAL = Pattern.compile("[\\x01-\\x1F\"#%'*/:=?\\\\\\x7F{\\[\\]^]");
    private static final Pattern COMPARISON = Pattern.compile("\\(*(\\w+) *(=|>=|<=|>|<) *[\"']([^\"']*)[\"']\\)*");

    private final Map<String, Database> databases = new TreeMap<>();
    private final Map<String, Table> tables = new TreeMap<>();
    private final Map<String, Map<String, Partition>> partitions = new TreeMap<>();

    synchronized Object answer(ScriptedCall call) throws Exception {
        for (Method method : InMemoryCatalog.class.getMethods()) {
            if (method.getName().equals(call.method())) {
                try {
                    return method.invoke(this, call.arguments().toArray());
                } catch (InvocationTargetException e) {
                    throw (Exception) e.getCause();
                }
            }
        }
        return ScriptedMetastore.UNKNOWN_METHOD.answer(call);
    }

    /** With its database and all its partitions. */
    public synchronized void create(SampleTable table) throws TException {
        databases.putIfAbsent(table.database(), new Database(table.database(), null, "file:" + WAREHOUSE, Map.of()));
        create_table(table.toTable(WAREHOUSE));
        for (int i = 0; i < table.partitions(); i++) {
            add_partition(table.toPartition(table.values(i), WAREHOUSE));
        }
    }

    public fb_status getStatus() {
        return fb_status.ALIVE;
    }

    public List<String> set_ugi(String user, List<String> groups) {
        return Stream.concat(groups.stream(), Stream.of(user)).toList();
    }

    public void setMetaConf(String key, String value) {}

    public void flushCache() {}

    public String get_config_value(String name, String fallback) {
        return fallback;
    }

    public GetCatalogsResponse get_catalogs() {
        return new GetCatalogsResponse(List.of("hive"));
    }

    public synchronized void create_database(Database database) throws TException {
        if (databases.putIfAbsent(bare(database.getName()), database) != null) {
            throw new AlreadyExistsException("Database " + database.getName() + " already exists");
        }
    }

    public synchronized Database get_database(String name) throws TException {
        if (!databases.containsKey(bare(name))) {
            throw new NoSuchObjectException("database " + name);
        }
        return databases.get(bare(name));
    }

    public synchronized List<String> get_all_databases() {
        return List.copyOf(databases.keySet());
    }

    public synchronized List<String> get_all_tables(String database) {
        return tables.keySet().stream()
                .filter(key -> key.startsWith(key(database, "")))
                .map(key -> key.substring(key.indexOf('.') + 1))
                .toList();
    }

    /** Makes the database too. */
    public synchronized void create_table(Table table) throws TException {
        String key = key(table.getDbName(), table.getTableName());
        if (tables.putIfAbsent(key, table.deepCopy()) != null) {
            throw new AlreadyExistsException("Table " + key + " already exists");
        }
        databases.putIfAbsent(bare(table.getDbName()), new Database(table.getDbName(), null, null, Map.of()));
        partitions.put(key, new TreeMap<>());
    }

    public void create_table_with_environment_context(Table table, EnvironmentContext context) throws TException {
        create_table(table);
    }

    public synchronized Table table(String database, String table) throws TException {
        Table stored = tables.get(key(database, table));
        if (stored == null) {
            throw new NoSuchObjectException("hive." + key(database, table) + " table not found");
        }
        return stored.deepCopy();
    }

    public GetTableResult get_table_req(GetTableRequest request) throws TException {
        return new GetTableResult(table(request.getDbName(), request.getTblName()));
    }

    public synchronized GetTablesResult get_table_objects_by_name_req(GetTablesRequest request) {
        return new GetTablesResult(request.getTblNames().stream()
                .map(name -> tables.get(key(request.getDbName(), name)))
                .filter(Objects::nonNull)
                .map(Table::deepCopy)
                .toList());
    }

    public List<FieldSchema> get_fields(String database, String table) throws TException {
        return table(database, table).getSd().getCols();
    }

    public synchronized void alter_table(String database, String table, Table altered) throws TException {
        if (tables.remove(key(database, table)) == null) {
            throw new InvalidOperationException("hive." + key(database, table) + " table not found");
        }
        String key = key(altered.getDbName(), altered.getTableName());
        tables.put(key, altered.deepCopy());
        partitions.put(key, partitions.remove(key(database, table)));
    }

    public void alter_table_with_environment_context(
            String database, String table, Table altered, EnvironmentContext context) throws TException {
        alter_table(database, table, altered);
    }

    public synchronized void drop_table(String database, String table, boolean deleteData) throws TException {
        partitionsOf(database, table).clear();
        tables.remove(key(database, table));
        partitions.remove(key(database, table));
    }

    public synchronized Partition add_partition(Partition partition) throws TException {
        if (!tables.containsKey(key(partition.getDbName(), partition.getTableName()))) {
            throw new InvalidObjectException("Unable to add partition because table or database do not exist");
        }
        Table table = table(partition.getDbName(), partition.getTableName());
        String name = nameOf(table, partition.getValues());
        Partition stored = partition.deepCopy();
        if (!stored.getSd().isSetLocation()) {
            stored.getSd().setLocation(table.getSd().getLocation() + "/" + name);
        }
        if (partitionsOf(table.getDbName(), table.getTableName()).putIfAbsent(name, stored) != null) {
            throw new AlreadyExistsException("Partition already exists: " + name);
        }
        return stored;
    }

    public synchronized int add_partitions(List<Partition> added) throws TException {
        for (Partition partition : added) {
            add_partition(partition);
        }
        return added.size();
    }

    public synchronized AddPartitionsResult add_partitions_req(AddPartitionsRequest request) throws TException {
        for (Partition partition : request.getParts()) {
            try {
                add_partition(partition);
            } catch (AlreadyExistsException e) {
                if (!request.isIfNotExists()) {
                    throw e;
                }
            }
        }
        return new AddPartitionsResult();
    }

    public synchronized Partition append_partition(String database, String table, List<String> values)
            throws TException {
        StorageDescriptor storage = table(database, table).getSd();
        storage.unsetLocation();
        return add_partition(new Partition(values, bare(database), table, 0, 0, storage, Map.of()));
    }

    public Partition append_partition_by_name(String database, String table, String name) throws TException {
        return append_partition(database, table, valuesOf(table(database, table), name));
    }

    public synchronized void alter_partition(String database, String table, Partition altered) throws TException {
        partitionsOf(database, table).put(nameOf(table(database, table), altered.getValues()), altered.deepCopy());
    }

    public synchronized void alter_partitions(String database, String table, List<Partition> altered)
            throws TException {
        for (Partition partition : altered) {
            alter_partition(database, table, partition);
        }
    }

    public synchronized boolean drop_partition(String database, String table, List<String> values, boolean deleteData)
            throws TException {
        Partition dropped = get_partition(database, table, values);
        return partitionsOf(database, table).remove(nameOf(table(database, table), dropped.getValues())) != null;
    }

    public boolean drop_partition_by_name(String database, String table, String name, boolean deleteData)
            throws TException {
        return drop_partition(database, table, valuesOf(table(database, table), name), deleteData);
    }

    public synchronized Partition get_partition(String database, String table, List<String> values) throws TException {
        Partition found = partitionsOf(database, table).get(nameOf(table(database, table), values));
        if (found == null) {
            throw new NoSuchObjectException("partition values=" + values);
        }
        return found.deepCopy();
    }

    public List<Partition> get_partitions(String database, String table, short max) throws TException {
        return objects(selectIfPresent(database, table, max));
    }

    public List<String> get_partition_names(String database, String table, short max) throws TException {
        return List.copyOf(selectIfPresent(database, table, max).keySet());
    }

    public PartitionsResponse get_partitions_req(PartitionsRequest request) throws TException {
        return new PartitionsResponse(get_partitions(request.getDbName(), request.getTblName(), request.getMaxParts()));
    }

    public List<Partition> get_partitions_ps(String database, String table, List<String> spec, short max)
            throws TException {
        return objects(select(database, table, matching(spec), max));
    }

    public List<Partition> get_partitions_ps_with_auth(
            String database, String table, List<String> spec, short max, String user, List<String> groups)
            throws TException {
        return get_partitions_ps(database, table, spec, max);
    }

    public List<String> get_partition_names_ps(String database, String table, List<String> spec, short max)
            throws TException {
        return List.copyOf(select(database, table, matching(spec), max).keySet());
    }

    public GetPartitionNamesPsResponse get_partition_names_ps_req(GetPartitionNamesPsRequest request)
            throws TException {
        return new GetPartitionNamesPsResponse(get_partition_names_ps(
                request.getDbName(), request.getTblName(), request.getPartValues(), request.getMaxParts()));
    }

    public synchronized List<Partition> get_partitions_by_names(String database, String table, List<String> names)
            throws TException {
        Set<String> wanted = new HashSet<>(names);
        return partitionsOf(database, table).entrySet().stream()
                .filter(entry -> wanted.contains(entry.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    public GetPartitionsByNamesResult get_partitions_by_names_req(GetPartitionsByNamesRequest request)
            throws TException {
        return new GetPartitionsByNamesResult(
                get_partitions_by_names(request.getDb_name(), request.getTbl_name(), request.getNames()));
    }

    /** A filter is comparisons of keys with strings, joined by "and". */
    public List<Partition> get_partitions_by_filter(String database, String table, String filter, short max)
            throws TException {
        return objects(select(database, table, matching(table(database, table), filter), max));
    }

    public int get_num_partitions_by_filter(String database, String table, String filter) throws TException {
        return get_partitions_by_filter(database, table, filter, (short) -1).size();
    }

    private static Predicate<List<String>> matching(List<String> spec) throws MetaException {
        if (spec.isEmpty()) {
            throw new MetaException("Incorrect number of partition values");
        }
        return values -> IntStream.range(0, spec.size())
                .allMatch(i -> spec.get(i).isEmpty() || spec.get(i).equals(values.get(i)));
    }

    private static Predicate<List<String>> matching(Table table, String filter) throws MetaException {
        List<String> keys = keysOf(table);
        Predicate<List<String>> all = values -> true;
        for (String term : filter.isEmpty() ? new String[0] : filter.split("(?i) and ", -1)) {
            Matcher comparison = COMPARISON.matcher(term);
            if (!comparison.matches()) {
                throw new MetaException("Error parsing partition filter : " + filter);
            }
            int key = keys.indexOf(comparison.group(1));
            if (key < 0) {
                throw new MetaException(
                        "Specified key <" + comparison.group(1) + "> is not a partitioning key for the table");
            }
            all = all.and(values -> {
                int order = values.get(key).compareTo(comparison.group(3));
                return comparison.group(2).contains(order == 0 ? "=" : order < 0 ? "<" : ">");
            });
        }
        return all;
    }

    /** Hive lists nothing for a missing table in these calls, and gives an error in the others. */
    private synchronized Map<String, Partition> selectIfPresent(String database, String table, short max)
            throws TException {
        return tables.containsKey(key(database, table)) ? select(database, table, values -> true, max) : Map.of();
    }

    private synchronized Map<String, Partition> select(
            String database, String table, Predicate<List<String>> wanted, short max) throws TException {
        Map<String, Partition> found = new LinkedHashMap<>();
        partitionsOf(database, table).entrySet().stream()
                .filter(entry -> wanted.test(entry.getValue().getValues()))
                .limit(max < 0 ? Long.MAX_VALUE : max)
                .forEach(entry -> found.put(entry.getKey(), entry.getValue()));
        return found;
    }

    private static List<Partition> objects(Map<String, Partition> byName) {
        return List.copyOf(byName.values());
    }

    private Map<String, Partition> partitionsOf(String database, String table) throws NoSuchObjectException {
        Map<String, Partition> found = partitions.get(key(database, table));
        if (found == null) {
            throw new NoSuchObjectException("hive." + key(database, table) + " table not found");
        }
        return found;
    }

    private static List<String> keysOf(Table table) {
        return table.getPartitionKeys().stream().map(FieldSchema::getName).toList();
    }

    private static String nameOf(Table table, List<String> values) {
        List<String> keys = keysOf(table);
        return IntStream.range(0, values.size())
                .mapToObj(i -> keys.get(i) + "="
                        + SPECIAL.matcher(values.get(i))
                                .replaceAll(
                                        c -> "%%%02X".formatted((int) c.group().charAt(0))))
                .collect(Collectors.joining("/"));
    }

    /** A name may have its keys in any order. */
    private static List<String> valuesOf(Table table, String name) throws TException {
        Map<String, String> byKey = new TreeMap<>();
        for (String pair : name.split("/", -1)) {
            String[] parts = pair.split("=", 2);
            byKey.put(parts[0], URLDecoder.decode(parts[1].replace("+", "%2B"), StandardCharsets.UTF_8));
        }
        List<String> values = new ArrayList<>();
        for (String key : keysOf(table)) {
            if (!byKey.containsKey(key)) {
                throw new NoSuchObjectException("incomplete partition name - missing " + key);
            }
            values.add(byKey.get(key));
        }
        return values;
    }

    private static String key(String database, String table) {
        return bare(database) + "." + table.toLowerCase(Locale.ROOT);
    }

    private static String bare(String database) {
        return database.substring(database.indexOf('#') + 1).toLowerCase(Locale.ROOT);
    }
}
