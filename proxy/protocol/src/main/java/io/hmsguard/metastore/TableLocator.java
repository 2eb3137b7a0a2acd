package io.hmsguard.metastore;

import com.google.common.primitives.Ints;
import io.hmsguard.wire.Struct;
import java.util.List;

/** Where a call names its table: the path from its arguments to a struct, and the fields of that struct. */
public record TableLocator(List<Integer> path, TableFields fields) {
    TableLocator in(int... otherPath) {
        return new TableLocator(Ints.asList(otherPath), fields);
    }

    /** Takes the first element of a list, since the metastore requires them all to name the same table. */
    Struct structIn(Struct arguments) {
        return arguments.structsAt(path).findFirst().orElse(Struct.EMPTY);
    }
}
