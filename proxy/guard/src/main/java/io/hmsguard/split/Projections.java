package io.hmsguard.split;

import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.TableFields;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.List;

/** Requests for Hive 4's {@code get_partitions_with_specs}, which returns only the fields that are asked for. */
final class Projections {
    static final String METHOD = "get_partitions_with_specs";
    static final String VALUES = "values";

    private static final int PROJECTION = 7;
    private static final int FILTER = 8;
    private static final int BY_NAMES = 0;
    private static final int BY_EXPR = 2;

    private Projections() {}

    /** Returns a request for these fields of all the table's partitions. */
    static Struct of(TableRef table, String... fields) {
        return withFields(TableFields.CATALOG_FIRST.write(table).with(FILTER, Struct.EMPTY.toValue()), List.of(fields));
    }

    static Struct projectionOf(Struct request) {
        return request.struct(PROJECTION);
    }

    static List<String> fieldsOf(Struct request) {
        return projectionOf(request).strings(1).toList();
    }

    static Struct withFields(Struct request, List<String> fields) {
        return request.with(
                PROJECTION, projectionOf(request).with(1, Value.strings(fields)).toValue());
    }

    static Struct withFilter(Struct request, String filter) {
        return selecting(request, BY_EXPR, Value.strings(List.of(filter)));
    }

    static List<Struct> specs(MetastoreClient metastore, Struct request, Value names) throws IOException {
        return metastore
                .result(METHOD, MetastoreClient.asOnlyArgument(selecting(request, BY_NAMES, names)))
                .struct(0)
                .structs(1)
                .toList();
    }

    private static Struct selecting(Struct request, int mode, Value filters) {
        return request.with(
                FILTER, Struct.EMPTY.with(7, Value.i32(mode)).with(8, filters).toValue());
    }
}
