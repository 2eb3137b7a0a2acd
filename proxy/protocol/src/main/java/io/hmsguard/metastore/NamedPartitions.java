package io.hmsguard.metastore;

import com.google.common.primitives.Ints;
import io.hmsguard.wire.Struct;
import java.util.stream.Stream;

/** Finds the partitions that a write gives by their names or values. */
public interface NamedPartitions {
    NamedPartitions NONE = fields -> Stream.empty();

    interface NamedPartition {
        Effect effectOn(TableName table, Effect.Kind kind);
    }

    Stream<NamedPartition> read(Struct fields);

    static NamedPartitions byValues(int id) {
        return fields -> fields.list(id).stream()
                .map(values ->
                        (table, kind) -> Effect.on(table, kind, values.strings().toList()));
    }

    static NamedPartitions byName(int id) {
        return fields -> fields.string(id).stream().map(NamedPartitions::named);
    }

    static NamedPartitions byNames(int id) {
        return fields -> fields.strings(id).map(NamedPartitions::named);
    }

    private static NamedPartition named(String name) {
        return (table, kind) -> Effect.onNamed(table, kind, name);
    }

    default NamedPartitions and(NamedPartitions other) {
        return fields -> Stream.concat(read(fields), other.read(fields));
    }

    default NamedPartitions in(int... path) {
        return fields -> fields.structsAt(Ints.asList(path)).flatMap(this::read);
    }
}
