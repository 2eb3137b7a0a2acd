package io.hmsguard.metastore;

import static io.hmsguard.metastore.TableFields.ARGUMENTS;
import static io.hmsguard.metastore.TableFields.CATALOG_FIRST;
import static io.hmsguard.metastore.TableFields.PARTITION;

import io.hmsguard.metastore.Effect.Kind;
import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What each write of Hive 2.3 to 4.1 makes stale. */
public final class Effects {
    /** A write to more partitions than this counts as one to the table, and the rest are not decoded. */
    private static final int MAX_PARTITIONS = 100;

    /** Reads a call's arguments. */
    private interface Reader {
        Stream<Effect> read(Struct fields);
    }

    /** One partition, as a call gives it: by its values or by its name. */
    private interface Given {
        Effect effectOn(TableName table, Kind kind);
    }

    /** Finds the partitions that a call names. */
    private interface Partitions {
        Stream<Given> in(Struct fields);
    }

    private static final Partitions UNNAMED = fields -> Stream.empty();
    private static final Map<String, Reader> BY_METHOD = new HashMap<>();

    static {
        TableCalls.TABLE_WRITES.forEach((method, write) -> {
            if (write.kind() != TableCalls.Kind.DRY_RUN) {
                BY_METHOD.put(method, arguments -> stored(write, arguments));
            }
        });
        add(of(ARGUMENTS, Kind.EXISTENCE, UNNAMED), "drop_table", "drop_table_with_environment_context");
        add(first(of(CATALOG_FIRST, Kind.EXISTENCE, UNNAMED)), "drop_table_req");
        add(of(ARGUMENTS, Kind.FILES, names(3)), "truncate_table");
        add(first(of(ARGUMENTS, Kind.FILES, names(3))), "truncate_table_req");
        add(first(of(PARTITION, Kind.FILES, values(1))), "add_partition", "add_partition_with_environment_context");
        add(
                arguments -> head(arguments)
                        .flatMap(partition -> effects(
                                PARTITION.read(partition),
                                Kind.FILES,
                                objects(1).in(arguments))),
                "add_partitions");
        add(
                arguments -> head(arguments).flatMap(of(TableFields.PARTITION_SPEC, Kind.FILES, UNNAMED)::read),
                TableCalls.ADD_PARTITION_SPECS);
        add(first(of(TableFields.ADD_REQUEST, Kind.FILES, objects(3))), "add_partitions_req");
        add(of(ARGUMENTS, Kind.FILES, values(3)), "append_partition", "append_partition_with_environment_context");
        add(
                of(ARGUMENTS, Kind.FILES, name(3)),
                "append_partition_by_name",
                "append_partition_by_name_with_environment_context");
        add(first(of(CATALOG_FIRST, Kind.FILES, both(name(4), values(5)))), "append_partition_req");
        add(of(ARGUMENTS, Kind.DROP, values(3)), "drop_partition", "drop_partition_with_environment_context");
        add(
                of(ARGUMENTS, Kind.DROP, name(3)),
                "drop_partition_by_name",
                "drop_partition_by_name_with_environment_context");
        add(first(of(CATALOG_FIRST, Kind.DROP, both(name(4), values(5)))), "drop_partition_req");
        add(
                first(of(TableFields.DROP_REQUEST, Kind.DROP, request -> names(1).in(request.struct(3)))),
                "drop_partitions_req");
        add(of(ARGUMENTS, Kind.PARTITION, object(3)), "alter_partition", "alter_partition_with_environment_context");
        add(of(ARGUMENTS, Kind.PARTITION, objects(3)), "alter_partitions", "alter_partitions_with_environment_context");
        add(first(of(CATALOG_FIRST, Kind.PARTITION, objects(4))), "alter_partitions_req");
        add(of(ARGUMENTS, Kind.PARTITION, both(values(3), object(4))), "rename_partition");
        add(first(of(CATALOG_FIRST, Kind.PARTITION, both(values(4), object(5)))), "rename_partition_req");
        add(
                arguments -> Stream.concat(
                        of(TableFields.EXCHANGE_FROM, Kind.DROP, UNNAMED).read(arguments),
                        of(TableFields.EXCHANGE_TO, Kind.FILES, UNNAMED).read(arguments)),
                "exchange_partition",
                "exchange_partitions");
        add(
                first(of(
                        new TableFields(6, 3, 4),
                        Kind.FILES,
                        both(
                                values(5),
                                event -> event.struct(2).list(2).stream()
                                        .flatMap(Elements::structs)
                                        .flatMap(values(5)::in)))),
                "fire_listener_event");
    }

    private Effects() {}

    public static boolean isKnown(String method) {
        return BY_METHOD.containsKey(method) || method.equals("drop_database") || method.equals("drop_database_req");
    }

    /** A truncation deletes files before it can fail, and an insert event tells of files that are there already. */
    public static boolean mayOutlastAnError(String method) {
        return method.startsWith("truncate_table") || method.equals("fire_listener_event");
    }

    public static List<Effect> of(Message call) {
        Reader reader = BY_METHOD.get(call.header().method());
        return reader == null ? List.of() : reader.read(call.body()).distinct().toList();
    }

    /** The database that the call drops, with any tables in it. */
    public static Optional<String> droppedDatabase(Message call) {
        return Optional.ofNullable(WriteMethods.BY_NAME.get(call.header().method()))
                .filter(method -> call.header().method().startsWith("drop_database"))
                .flatMap(method -> method.apply(call.body()).changes().stream().findFirst())
                .map(drop -> ((Write.DatabaseDrop) drop).database());
    }

    private static void add(Reader reader, String... methods) {
        Arrays.stream(methods).forEach(method -> BY_METHOD.put(method, reader));
    }

    private static Stream<Effect> stored(TableCalls.TableWrite write, Struct arguments) {
        TableName before = write.target(arguments).map(TableRef::name).orElse(null);
        TableName after = new HiveTable(write.table(arguments)).name().orElse(before);
        if (before == null || after == null) {
            return Stream.empty();
        } else if (write.kind() == TableCalls.Kind.CREATE
                || !before.withoutCatalog().equals(after.withoutCatalog())) {
            return Stream.of(before, after).map(table -> Effect.on(table, Kind.EXISTENCE));
        }
        boolean cascades = arguments.isTrue(4)
                || WriteMethods.cascades(arguments.struct(4))
                || WriteMethods.cascades(arguments.struct(1).struct(5));
        return Stream.of(Effect.on(before, cascades ? Kind.TABLE_AND_PARTITIONS : Kind.TABLE));
    }

    private static Reader of(TableFields table, Kind kind, Partitions partitions) {
        return fields -> effects(table.read(fields), kind, partitions.in(fields));
    }

    private static Stream<Effect> effects(Optional<TableRef> table, Kind kind, Stream<Given> partitions) {
        List<Given> some = partitions.limit(MAX_PARTITIONS + 1).toList();
        List<Given> named = some.isEmpty() || some.size() > MAX_PARTITIONS ? List.of(byValues(List.of())) : some;
        return table.stream().flatMap(ref -> named.stream().map(partition -> partition.effectOn(ref.name(), kind)));
    }

    private static Reader first(Reader reader) {
        return arguments -> reader.read(arguments.struct(1));
    }

    /** The metastore requires all the elements to name the same table. */
    private static Stream<Struct> head(Struct arguments) {
        return arguments.list(1).stream().flatMap(list -> list.structs().limit(1));
    }

    private static Given byValues(List<String> values) {
        return (table, kind) -> Effect.on(table, kind, values);
    }

    private static Given byName(String name) {
        return (table, kind) -> Effect.onNamed(table, kind, name);
    }

    private static Partitions values(int id) {
        return fields ->
                fields.list(id).stream().map(list -> byValues(list.strings().toList()));
    }

    private static Partitions name(int id) {
        return fields -> fields.string(id).stream().map(Effects::byName);
    }

    private static Partitions names(int id) {
        return fields ->
                fields.list(id).map(Elements::strings).orElseGet(Stream::empty).map(Effects::byName);
    }

    private static Partitions object(int id) {
        return fields -> values(1).in(fields.struct(id));
    }

    private static Partitions objects(int id) {
        return fields ->
                fields.list(id).map(Elements::structs).orElseGet(Stream::empty).flatMap(values(1)::in);
    }

    private static Partitions both(Partitions one, Partitions other) {
        return fields -> Stream.concat(one.in(fields), other.in(fields));
    }
}
