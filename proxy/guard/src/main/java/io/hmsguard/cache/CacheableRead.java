package io.hmsguard.cache;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveMethods;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.wire.Struct;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * A read whose reply may be cached.
 *
 * @param name what rules match. A "*" stands for a table or database that the call does not name
 */
record CacheableRead(CacheScope scope, TableName name) {
    private static final String ANY = "*";
    private static final Pattern ONE_DATABASE = Pattern.compile("\\w+");

    private static final Map<String, CacheScope.CachedPart> PARTS = partsByMethod();

    private static Map<String, CacheScope.CachedPart> partsByMethod() {
        Map<String, CacheScope.CachedPart> parts = new HashMap<>();
        BiConsumer<CacheScope.CachedPart, List<String>> add =
                (part, methods) -> methods.forEach(method -> parts.put(method, part));
        add.accept(CacheScope.CachedPart.DATABASE_NAMES, List.of("get_all_databases", "get_databases"));
        add.accept(CacheScope.CachedPart.DATABASE, List.of("get_database", "get_database_req"));
        add.accept(
                CacheScope.CachedPart.TABLE_NAMES,
                List.of("get_all_tables", "get_tables", "get_tables_by_type", "get_table_meta"));
        add.accept(CacheScope.CachedPart.TABLE, List.of("get_table", "get_table_req"));
        add.accept(
                CacheScope.CachedPart.PARTITIONS,
                List.of(
                        "get_partition",
                        "get_partition_by_name",
                        "get_partition_with_auth",
                        "get_partition_req",
                        "get_num_partitions_by_filter"));
        add.accept(
                CacheScope.CachedPart.PARTITIONS,
                HiveMethods.ALL.stream()
                        .filter(method -> method.role() instanceof HiveMethod.ListsPartitions lists
                                && lists.unit() != ListingUnit.STATISTICS)
                        .map(HiveMethod::name)
                        .toList());
        return Map.copyOf(parts);
    }

    static Optional<CacheableRead> of(Call call) {
        CacheScope.CachedPart part = PARTS.get(call.method().name());
        if (part == null || call.size() > ReadKey.MAX_REQUEST_BYTES || asksForMore(call)) {
            return Optional.empty();
        }
        Optional<TableName> name =
                switch (part) {
                    case TABLE, PARTITIONS -> call.table().map(TableRef::name);
                    case DATABASE, TABLE_NAMES ->
                        databaseOf(call)
                                .filter(named ->
                                        ONE_DATABASE.matcher(named.database()).matches());
                    default -> Optional.of(new TableName(TableName.DEFAULT_CATALOG, ANY, ANY));
                };
        return name.map(named -> new CacheableRead(
                part == CacheScope.CachedPart.DATABASE_NAMES ? CacheScope.DATABASE_NAMES : CacheScope.of(part, named),
                named));
    }

    /** Statistics and file metadata change without an event. */
    private static boolean asksForMore(Call call) {
        return call.method().is("get_table_req")
                ? call.fields().isTrue(7)
                : call.method().is("get_partitions_by_names_req")
                        && (call.fields().isTrue(4) || call.fields().isTrue(9));
    }

    private static Optional<TableName> databaseOf(Call call) {
        Struct request = call.arguments().struct(1);
        return call.arguments()
                .string(1)
                .map(database -> new TableRef(database, ANY))
                .or(() -> request.string(1)
                        .map(database ->
                                TableRef.inCatalog(request.string(2).orElse(TableName.DEFAULT_CATALOG), database, ANY)))
                .map(TableRef::name);
    }
}
