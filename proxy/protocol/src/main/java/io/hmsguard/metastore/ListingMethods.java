package io.hmsguard.metastore;

import static io.hmsguard.metastore.ListingMethod.Unit.NAMES;
import static io.hmsguard.metastore.ListingMethod.Unit.PARTITIONS;
import static io.hmsguard.metastore.ListingMethod.Unit.STATISTICS;
import static io.hmsguard.metastore.ReplyShape.LIST;
import static io.hmsguard.metastore.ReplyShape.OTHER;
import static io.hmsguard.metastore.ReplyShape.SPECS;
import static io.hmsguard.metastore.ReplyShape.WRAPPED_LIST;
import static io.hmsguard.metastore.ReplyShape.WRAPPED_NAMES;
import static io.hmsguard.metastore.ReplyShape.WRAPPED_SPECS;
import static io.hmsguard.metastore.Selectors.all;
import static io.hmsguard.metastore.Selectors.filter;
import static io.hmsguard.metastore.Selectors.names;
import static io.hmsguard.metastore.Selectors.namesOr;
import static io.hmsguard.metastore.Selectors.spec;
import static io.hmsguard.metastore.TableFields.ARGUMENTS;
import static io.hmsguard.metastore.TableFields.CATALOG_FIRST;
import static java.util.stream.Collectors.toUnmodifiableMap;

import io.hmsguard.metastore.ListingMethod.Unit;
import io.hmsguard.wire.Struct;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;

/** Every method of Hive 2.3 to 4.1 that lists partitions, their names, their values or their statistics. */
public final class ListingMethods {
    static final TableFields BY_EXPR = new TableFields(6, 1, 2);
    private static final TableFields FOR_STATISTICS = new TableFields(5, 1, 2);

    private static final Function<Struct, Selector> EXPR = Selectors::expression;
    private static final RefusalForm META_1 = new RefusalForm.MetaException(1);
    private static final RefusalForm META_2 = new RefusalForm.MetaException(2);
    /** Spark buries a MetaException on a filter call, and Hive 2 and 3 give get_partition_names different ids. */
    private static final RefusalForm UNSUPPORTED = new RefusalForm.UnsupportedClient();

    // spotless:off
    public static final Map<String, ListingMethod> BY_NAME = Stream.of(
        plain("get_partitions",                    PARTITIONS,                 all(),                 i16(3),                    LIST,             META_2),
        plain("get_partitions_with_auth",          PARTITIONS,                 all(),                 i16(3),                    LIST,             META_2),
        plain("get_partitions_pspec",              PARTITIONS,                 all(),                 i32(3),                    SPECS,            META_2),
        plain("get_partitions_ps",                 PARTITIONS,                 spec(3),               i16(4),                    LIST,             META_1),
        plain("get_partitions_ps_with_auth",       PARTITIONS,                 spec(3),               i16(4),                    LIST,             META_2),
        plain("get_partitions_by_filter",          PARTITIONS,                 filter(3),             i16(4),                    LIST,             UNSUPPORTED),
        plain("get_part_specs_by_filter",          PARTITIONS,                 filter(3),             i32(4),                    SPECS,            META_1),
        plain("get_partitions_by_names",           PARTITIONS,                 names(3),              ListingMethods::noMax,     LIST,             META_1),
        request("get_partitions_req",              PARTITIONS, CATALOG_FIRST,  all(),                 i16(4),                    WRAPPED_LIST,     META_2),
        request("get_partitions_ps_with_auth_req", PARTITIONS, CATALOG_FIRST,  namesOr(13, spec(4)),  i16(5),                    WRAPPED_LIST,     META_1),
        request("get_partitions_by_filter_req",    PARTITIONS, CATALOG_FIRST,  filter(4),             i16(5),                    LIST,             META_1),
        request("get_partitions_by_names_req",     PARTITIONS, ARGUMENTS,      names(3),              ListingMethods::noMax,     WRAPPED_LIST,     META_1),
        request("get_partitions_with_specs",       PARTITIONS, CATALOG_FIRST,  Selectors::filterSpec, ListingMethods::noMax,     WRAPPED_SPECS,    META_1),
        request("get_partitions_by_expr",          PARTITIONS, BY_EXPR,        EXPR,                  ListingMethods::noMax,     WRAPPED_LIST,     META_1),
        request("get_partitions_spec_by_expr",     PARTITIONS, BY_EXPR,        EXPR,                  ListingMethods::noMax,     WRAPPED_SPECS,    META_1),

        plain("get_partition_names",               NAMES,                      all(),                 i16(3),                    ReplyShape.NAMES, UNSUPPORTED),
        plain("get_partition_names_ps",            NAMES,                      spec(3),               i16(4),                    ReplyShape.NAMES, META_1),
        request("fetch_partition_names_req",       NAMES,      CATALOG_FIRST,  all(),                 i16(4),                    ReplyShape.NAMES, META_2),
        request("get_partition_names_ps_req",      NAMES,      CATALOG_FIRST,  spec(4),               i16(5),                    WRAPPED_NAMES,    META_1),
        request("get_partition_names_req",         NAMES,      BY_EXPR,        EXPR,                  ListingMethods::noMax,     ReplyShape.NAMES, META_1),
        request("get_partition_values",            NAMES,      TableFields.VALUES_REQUEST,      Selectors::keyValues,  ListingMethods::maxValues, WRAPPED_LIST,     META_1),

        request("get_partitions_statistics_req",   STATISTICS, FOR_STATISTICS, names(4),              ListingMethods::noMax,     OTHER,            META_2))
        .collect(toUnmodifiableMap(ListingMethod::name, method -> method));
    // spotless:on

    private ListingMethods() {}

    private static ListingMethod plain(
            String name,
            Unit unit,
            Function<Struct, Selector> selector,
            ToLongFunction<Struct> max,
            ReplyShape reply,
            RefusalForm refusal) {
        return new ListingMethod(name, unit, false, ARGUMENTS, selector, max, reply, refusal);
    }

    private static ListingMethod request(
            String name,
            Unit unit,
            TableFields table,
            Function<Struct, Selector> selector,
            ToLongFunction<Struct> max,
            ReplyShape reply,
            RefusalForm refusal) {
        return new ListingMethod(name, unit, true, table, selector, max, reply, refusal);
    }

    /** Also for expressions: one that the metastore cannot turn into SQL ignores its maximum, and only a probe can tell. */
    private static long noMax(Struct fields) {
        return Selection.NO_MAX;
    }

    private static ToLongFunction<Struct> i16(int id) {
        return fields -> negativeIsAll(fields.number(id, TType.I16).orElse(-1));
    }

    /** The metastore cuts these to 16 bits, so 40,000 means all. */
    private static ToLongFunction<Struct> i32(int id) {
        return fields -> negativeIsAll((short) fields.number(id, TType.I32).orElse(-1));
    }

    /** Zero means all without a filter, and none with one. */
    private static long maxValues(Struct request) {
        long max = request.number(8, TType.I64).orElse(-1);
        return max == 0 && Selectors.keyValues(request) instanceof Selector.KeyValues
                ? Selection.NO_MAX
                : negativeIsAll(max);
    }

    private static long negativeIsAll(long max) {
        return max < 0 ? Selection.NO_MAX : max;
    }
}
