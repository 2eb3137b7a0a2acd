package io.hmsguard.metastore;

import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.thrift.protocol.TType;

/** Where the calls of Hive 2.3 to 4.1 carry whole tables and partitions. A path is a chain of field ids. */
public final class TableCalls {
    /** A call that stores a table. */
    public record TableWrite(List<Integer> path, Kind kind, RefusalForm refusal) {
        public Struct table(Struct arguments) {
            return path.stream().reduce(arguments, Struct::struct, (first, second) -> second);
        }

        /** The name that the table has before the call. */
        public Optional<TableRef> target(Struct arguments) {
            if (kind != Kind.ALTER) {
                return TableFields.TABLE.read(table(arguments));
            }
            return path.size() == 1
                    ? TableFields.ARGUMENTS.read(arguments)
                    : TableFields.CATALOG_FIRST.read(arguments.struct(1));
        }
    }

    /** What it does with the table. */
    public enum Kind {
        CREATE,
        ALTER,
        /** Stores nothing, but its caller goes on to store what it returns. */
        DRY_RUN
    }

    private static final TableWrite CREATE = new TableWrite(List.of(1), Kind.CREATE, new RefusalForm.MetaException(3));
    private static final TableWrite ALTER = new TableWrite(List.of(3), Kind.ALTER, new RefusalForm.MetaException(2));

    public static final Map<String, TableWrite> TABLE_WRITES = Map.of(
            "create_table", CREATE,
            "create_table_with_environment_context", CREATE,
            "create_table_with_constraints", CREATE,
            "create_table_req", new TableWrite(List.of(1, 1), Kind.CREATE, CREATE.refusal),
            "translate_table_dryrun", new TableWrite(List.of(1, 1), Kind.DRY_RUN, CREATE.refusal),
            "alter_table", ALTER,
            "alter_table_with_environment_context", ALTER,
            "alter_table_with_cascade", ALTER,
            "alter_table_req", new TableWrite(List.of(1, 4), Kind.ALTER, ALTER.refusal));

    /** The path to each {@code Partition}. */
    public static final Map<String, List<Integer>> PARTITION_WRITES = Map.ofEntries(
            Map.entry("add_partition", List.of(1)),
            Map.entry("add_partition_with_environment_context", List.of(1)),
            Map.entry("add_partitions", List.of(1)),
            Map.entry("add_partitions_req", List.of(1, 3)),
            Map.entry("alter_partition", List.of(3)),
            Map.entry("alter_partition_with_environment_context", List.of(3)),
            Map.entry("alter_partitions", List.of(3)),
            Map.entry("alter_partitions_with_environment_context", List.of(3)),
            Map.entry("alter_partitions_req", List.of(1, 4)),
            Map.entry("rename_partition", List.of(4)),
            Map.entry("rename_partition_req", List.of(1, 5)));

    /** Takes a list of {@code PartitionSpec}s in field 1. */
    public static final String ADD_PARTITION_SPECS = "add_partitions_pspec";

    /** The path, in a reply, to each {@code Table}. */
    public static final Map<String, List<Integer>> TABLE_READS = Map.of(
            "get_table", List.of(0),
            "get_table_req", List.of(0, 1),
            "get_table_objects_by_name", List.of(0),
            "get_table_objects_by_name_req", List.of(0, 1));

    private TableCalls() {}

    /** Edits every struct at the end of the path. Where a field on it holds a list, the path goes through each element. */
    public static Struct edit(Struct outer, List<Integer> path, UnaryOperator<Struct> change) {
        return path.isEmpty()
                ? change.apply(outer)
                : outer.edit(path.get(0), inner -> edit(inner, path.subList(1, path.size()), change));
    }

    /** Whether the call asks for only some of each table's fields. */
    public static boolean isProjected(Message read) {
        return read.header().method().equals("get_table_objects_by_name_req")
                && read.body().struct(1).field(7, TType.STRUCT).isPresent();
    }

    /** The table that a call drops, if it does. */
    public static Optional<TableRef> dropped(Message call) {
        return switch (call.header().method()) {
            case "drop_table", "drop_table_with_environment_context" -> TableFields.ARGUMENTS.read(call.body());
            case "drop_table_req" -> TableFields.CATALOG_FIRST.read(call.body().struct(1));
            default -> Optional.empty();
        };
    }
}
