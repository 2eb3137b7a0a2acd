package io.hmsguard.metastore;

import static io.hmsguard.metastore.TableFields.ARGUMENTS;
import static io.hmsguard.metastore.TableFields.CATALOG_FIRST;
import static io.hmsguard.metastore.TableFields.PARTITION;
import static io.hmsguard.metastore.TableFields.TABLE;
import static io.hmsguard.metastore.Write.ANY;
import static java.util.Map.entry;

import io.hmsguard.metastore.Write.Change;
import io.hmsguard.metastore.Write.Load;
import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Every method of Hive 2.3 to 4.1 that changes which partitions exist, or loads many in order to write. */
public final class WriteMethods {
    private static final Write NOTHING = new Write(List.of(), Optional.empty());

    /** Each function reads the call's arguments. */
    public static final Map<String, Function<Struct, Write>> BY_NAME = Map.ofEntries(
            entry("add_partition", first(adds(PARTITION))),
            entry("add_partition_with_environment_context", first(adds(PARTITION))),
            entry(
                    "add_partitions",
                    args -> addsList(
                            args.list(1),
                            PARTITION,
                            args.list(1).map(Elements::size).orElse(0))),
            entry("add_partitions_pspec", args -> addsList(args.list(1), TableFields.PARTITION_SPEC, ANY)),
            entry("add_partitions_req", first(WriteMethods::addPartitionsRequest)),
            entry("append_partition", adds(ARGUMENTS)),
            entry("append_partition_with_environment_context", adds(ARGUMENTS)),
            entry("append_partition_by_name", adds(ARGUMENTS)),
            entry("append_partition_by_name_with_environment_context", adds(ARGUMENTS)),
            entry("append_partition_req", first(adds(CATALOG_FIRST))),
            entry("drop_partition", changes(ARGUMENTS, 0, 1)),
            entry("drop_partition_with_environment_context", changes(ARGUMENTS, 0, 1)),
            entry("drop_partition_by_name", changes(ARGUMENTS, 0, 1)),
            entry("drop_partition_by_name_with_environment_context", changes(ARGUMENTS, 0, 1)),
            entry("drop_partition_req", first(changes(CATALOG_FIRST, 0, 1))),
            entry("drop_partitions_req", first(WriteMethods::dropPartitions)),
            entry("rename_partition", changes(ARGUMENTS, 1, 1)),
            entry("rename_partition_req", first(changes(CATALOG_FIRST, 1, 1))),
            entry("exchange_partition", WriteMethods::exchange),
            entry("exchange_partitions", WriteMethods::exchange),
            entry("create_table", first(changes(TABLE, ANY, ANY))),
            entry("create_table_with_environment_context", first(changes(TABLE, ANY, ANY))),
            entry("create_table_with_constraints", first(changes(TABLE, ANY, ANY))),
            entry("create_table_req", first(first(changes(TABLE, ANY, ANY)))),
            entry("drop_table", changes(ARGUMENTS, ANY, ANY)),
            entry("drop_table_with_environment_context", changes(ARGUMENTS, ANY, ANY)),
            entry("drop_table_req", first(changes(CATALOG_FIRST, ANY, ANY))),
            entry("drop_database", WriteMethods::dropDatabase),
            entry("drop_database_req", first(WriteMethods::dropDatabase)),
            entry("alter_table", args -> alter(ARGUMENTS.read(args), args.struct(3), false)),
            entry("alter_table_with_cascade", args -> alter(ARGUMENTS.read(args), args.struct(3), args.isTrue(4))),
            entry(
                    "alter_table_with_environment_context",
                    args -> alter(ARGUMENTS.read(args), args.struct(3), cascades(args.struct(4)))),
            entry(
                    "alter_table_req",
                    first(request ->
                            alter(CATALOG_FIRST.read(request), request.struct(4), cascades(request.struct(5))))),
            entry("truncate_table", WriteMethods::truncate),
            entry("truncate_table_req", first(WriteMethods::truncate)));

    private WriteMethods() {}

    /** Looks inside the struct in field 1. */
    private static Function<Struct, Write> first(Function<Struct, Write> reader) {
        return outer -> reader.apply(outer.struct(1));
    }

    private static Function<Struct, Write> adds(TableFields fields) {
        return changes(fields, 1, 0);
    }

    private static Function<Struct, Write> changes(TableFields fields, long added, long dropped) {
        return struct -> new Write(change(fields.read(struct), added, dropped).toList(), Optional.empty());
    }

    private static Stream<Change> change(Optional<TableRef> table, long added, long dropped) {
        return table.stream().map(ref -> new Write.TableChange(ref.name(), added, dropped));
    }

    /** The metastore requires all the elements to name the same table. */
    private static Write addsList(Optional<Elements> list, TableFields fields, long added) {
        return list.flatMap(elements -> elements.structs().findFirst())
                .map(changes(fields, added, 0))
                .orElse(NOTHING);
    }

    private static Write addPartitionsRequest(Struct request) {
        return changes(
                        TableFields.ADD_REQUEST,
                        request.list(3).map(Elements::size).orElse(0),
                        0)
                .apply(request);
    }

    private static Write exchange(Struct args) {
        Stream<Change> from = change(TableFields.EXCHANGE_FROM.read(args), 0, ANY);
        Stream<Change> to = change(TableFields.EXCHANGE_TO.read(args), ANY, 0);
        return new Write(
                Stream.concat(from, to).toList(),
                TableFields.EXCHANGE_FROM
                        .read(args)
                        .map(ref -> new Load(
                                Selection.of(ref, Selector.ALL),
                                new RefusalForm.MetaException(1),
                                Optional.of(metastore ->
                                        Optional.of(exchanged(new HiveTable(metastore.table(ref)), args))))));
    }

    /** The call gives values by key, and a partial spec needs them in the table's order. */
    private static Selector exchanged(HiveTable table, Struct args) {
        List<String> values = table.keys().stream()
                .map(key -> args.mapValue(1, key.name()).orElse(""))
                .toList();
        return values.stream().allMatch(String::isEmpty) ? Selector.ALL : new Selector.Spec(values);
    }

    private static Write dropDatabase(Struct fields) {
        return fields.string(1)
                .map(name ->
                        new Write.DatabaseDrop(new TableRef(name, "").name().database()))
                .map(drop -> new Write(List.of(drop), Optional.empty()))
                .orElse(NOTHING);
    }

    private static Write dropPartitions(Struct request) {
        Optional<TableRef> table = TableFields.DROP_REQUEST.read(request);
        return new Write(
                change(table, 0, ANY).toList(),
                table.map(ref -> load(ref, droppedPartitions(ref, request.struct(3)), 2)));
    }

    private static Selector droppedPartitions(TableRef table, Struct spec) {
        return spec.list(2)
                .filter(expressions -> expressions.size() == 1)
                .flatMap(expressions -> expressions.structs().findFirst())
                .flatMap(expression -> expression.binary(1))
                .map(bytes ->
                        Selectors.expression(ListingMethods.BY_EXPR.write(table).with(3, Value.binary(bytes))))
                .orElseGet(() -> Selectors.namesOr(1, Selectors.all()).apply(spec));
    }

    private static Write truncate(Struct fields) {
        Selector selector = Selectors.namesOr(3, Selectors.all()).apply(fields);
        return new Write(List.of(), ARGUMENTS.read(fields).map(ref -> load(ref, selector, 1)));
    }

    static boolean cascades(Struct environmentContext) {
        return environmentContext.mapValue(1, "CASCADE").filter("true"::equals).isPresent();
    }

    private static Write alter(Optional<TableRef> table, Struct newTable, boolean cascade) {
        Optional<TableRef> target = TABLE.read(newTable);
        boolean renames = !table.map(ref -> ref.name().withoutCatalog())
                .equals(target.map(ref -> ref.name().withoutCatalog()));
        HiveTable altered = new HiveTable(newTable);
        boolean always = renames || cascade;
        return new Write(
                renames
                        ? Stream.concat(change(table, ANY, ANY), change(target, ANY, ANY))
                                .toList()
                        : List.of(),
                table.filter(ref -> always || !altered.keys().isEmpty())
                        .map(ref -> new Load(
                                Selection.of(ref, Selector.ALL),
                                new RefusalForm.MetaException(2),
                                always ? Optional.empty() : Optional.of(allIfColumnsChange(ref, altered)))));
    }

    private static Write.Refinement allIfColumnsChange(TableRef table, HiveTable altered) {
        return metastore ->
                new ColumnChange(table, new HiveTable(metastore.table(table)), altered).loadsPartitions(metastore)
                        ? Optional.of(Selector.ALL)
                        : Optional.empty();
    }

    private static Load load(TableRef table, Selector selector, int metaExceptionField) {
        return new Load(
                Selection.of(table, selector), new RefusalForm.MetaException(metaExceptionField), Optional.empty());
    }
}
