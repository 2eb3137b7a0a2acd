package io.hmsguard.metastore;

import com.google.common.primitives.Ints;
import io.hmsguard.wire.Struct;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;

/** Finds what a write changes, in every form that the API has. A test holds the field ids to Hive's own classes. */
public final class WriteTargets {
    private static final int NONE = TableFields.NONE;
    private static final TableLocator PRIMARY_KEY = new TableLocator(List.of(1, 1), new TableFields(9, 1, 2));
    private static final TableLocator CONSTRAINT = new TableLocator(List.of(1, 1), TableFields.CATALOG_FIRST);
    private static final TableLocator STATISTICS = new TableLocator(List.of(1, 1, 1), new TableFields(6, 2, 3));
    private static final TableLocator PRIVILEGE = new TableLocator(List.of(1, 1, 1), new TableFields(6, 2, 3));
    private static final TableFields LOCK_COMPONENT = new TableFields(NONE, 3, 4);

    /** These writes name a database, or name their tables where {@link HiveMethods} has no place for them. */
    public static final Map<String, TableLocator> ELSEWHERE = Map.ofEntries(
            Map.entry("create_database", database(8, 1, 1)),
            Map.entry("create_database_req", database(8, 1, 1)),
            Map.entry("alter_database", database(NONE, 1)),
            Map.entry("alter_database_req", database(NONE, 1, 1)),
            Map.entry("drop_database", database(NONE, 1)),
            Map.entry("drop_database_req", database(2, 1, 1)),
            Map.entry("create_function", database(9, 2, 1)),
            Map.entry("alter_function", database(NONE, 1)),
            Map.entry("drop_function", database(NONE, 1)),
            Map.entry("create_stored_procedure", database(3, 2, 1)),
            Map.entry("drop_stored_procedure", database(1, 2, 1)),
            Map.entry("add_package", database(1, 2, 1)),
            Map.entry("drop_package", database(1, 2, 1)),
            Map.entry("add_primary_key", PRIMARY_KEY),
            Map.entry("add_foreign_key", new TableLocator(List.of(1, 1), new TableFields(15, 4, 5))),
            Map.entry("add_unique_constraint", CONSTRAINT),
            Map.entry("add_not_null_constraint", CONSTRAINT),
            Map.entry("add_default_constraint", CONSTRAINT),
            Map.entry("add_check_constraint", CONSTRAINT),
            Map.entry("set_aggr_stats_for", STATISTICS),
            Map.entry("update_table_column_statistics_req", STATISTICS),
            Map.entry("update_partition_column_statistics_req", STATISTICS),
            Map.entry("grant_privileges", PRIVILEGE),
            Map.entry("revoke_privileges", PRIVILEGE),
            Map.entry("grant_revoke_privileges", PRIVILEGE.in(1, 2, 1, 1)),
            Map.entry("refresh_privileges", PRIVILEGE.in(1)));

    private static final Pattern DEFINES = Pattern.compile(
            "(create|alter|drop|grant|revoke)_.*|add_(.*_constraint|(primary|foreign)_key|index|package)");

    /** These finish work that was let in before, or keep the metastore's own books. */
    private static final Pattern BOOKKEEPING =
            Pattern.compile("mark_.*|.*_compaction_metrics_data|update_compactor_state"
                    + "|submit_for_cleanup|heartbeat_.*|cache_file_metadata|translate_table_dryrun");

    /** A lock for an INSERT, UPDATE or DELETE is the first that the metastore hears of Hive writing files. */
    private static final Set<Long> WRITING_LOCKS = Set.of(2L, 3L, 4L);

    private static final Set<String> DDL = names(method ->
            DEFINES.matcher(method.name()).matches() || (method.changesTables() && !method.is("fire_listener_event")));
    private static final Set<String> WITH_TARGETS = names(method -> DDL.contains(method.name())
            || ELSEWHERE.containsKey(method.name())
            || method.is("lock")
            || (method.isWrite()
                    && method.table() != null
                    && !BOOKKEEPING.matcher(method.name()).matches()));

    private WriteTargets() {}

    private static TableLocator database(int catalog, int database, int... path) {
        return new TableLocator(Ints.asList(path), new TableFields(catalog, database, NONE));
    }

    private static Set<String> names(Predicate<HiveMethod> test) {
        return HiveMethods.ALL.stream().filter(test).map(HiveMethod::name).collect(Collectors.toUnmodifiableSet());
    }

    /** Returns whether the method defines or removes something, unlike those for statistics, locks and transactions. */
    public static boolean isDdl(HiveMethod method) {
        return DDL.contains(method.name());
    }

    public static boolean mayHaveAny(HiveMethod method) {
        return WITH_TARGETS.contains(method.name());
    }

    /** Returns the call's targets, first the one that it is about. A DDL call has at least one. */
    public static List<WriteTarget> of(Call call) {
        if (!mayHaveAny(call.method())) {
            return List.of();
        }
        Stream<WriteTarget> first = named(call).map(name -> new WriteTarget(name, harmOf(call)));
        Stream<WriteTarget> second = call instanceof WriteCall write
                ? write.destination().stream().map(name -> new WriteTarget(name, WriteTarget.Harm.OTHER))
                : Stream.empty();
        List<WriteTarget> targets = Stream.concat(first, second).distinct().toList();
        return targets.isEmpty() && isDdl(call.method())
                ? List.of(new WriteTarget(TableName.NONE, WriteTarget.Harm.OTHER))
                : targets;
    }

    private static Stream<TableName> named(Call call) {
        TableLocator locator = ELSEWHERE.get(call.method().name());
        if (locator != null) {
            return call.arguments().structsAt(locator.path()).flatMap(struct -> nameIn(struct, locator.fields()));
        } else if (call.method().is("lock")) {
            return call.arguments()
                    .structsAt(List.of(1, 1))
                    .filter(component -> WRITING_LOCKS.contains(
                            component.number(6, TType.I32).orElse(0)))
                    .flatMap(component -> nameIn(component, LOCK_COMPONENT));
        }
        return call.table().map(TableRef::name).stream();
    }

    private static Stream<TableName> nameIn(Struct struct, TableFields fields) {
        return fields.read(struct).or(() -> fields.readDatabase(struct)).map(TableRef::name).stream();
    }

    private static WriteTarget.Harm harmOf(Call call) {
        if (!(call instanceof WriteCall write)) {
            return WriteTarget.Harm.OTHER;
        }
        return switch (write.operation()) {
            case DROP_TABLE, DROP_DATABASE -> WriteTarget.Harm.DROP;
            case TRUNCATE -> WriteTarget.Harm.TRUNCATE;
            case ALTER_TABLE -> write.renamesTable() ? WriteTarget.Harm.RENAME : WriteTarget.Harm.OTHER;
            case RENAME_PARTITION -> WriteTarget.Harm.RENAME;
            case DROP_PARTITION, DROP_PARTITIONS, EXCHANGE -> WriteTarget.Harm.DROP_PARTITIONS;
            default -> WriteTarget.Harm.OTHER;
        };
    }
}
