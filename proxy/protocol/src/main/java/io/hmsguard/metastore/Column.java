package io.hmsguard.metastore;

import com.google.common.base.Ascii;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A column or a partition key: Hive's {@code FieldSchema}. */
public record Column(String name, String type, String comment) {
    /** The metastore's database stores no longer comment. */
    private static final int MAX_COMMENT_LENGTH = 255;

    public static List<Column> listIn(Struct struct, int id) {
        return struct.structs(id)
                .map(field -> new Column(
                        field.string(1).orElse(""),
                        field.string(2).orElse(""),
                        field.string(3).orElse("")))
                .toList();
    }

    public boolean isWholeNumber() {
        return Set.of("tinyint", "smallint", "int", "bigint").contains(type.toLowerCase(Locale.ROOT));
    }

    public Column asStored() {
        return new Column(name, type, Ascii.truncate(comment, MAX_COMMENT_LENGTH, "..."));
    }

    public Value toValue() {
        return Struct.EMPTY
                .with(1, Value.string(name))
                .with(2, Value.string(type))
                .with(3, Value.string(comment))
                .toValue();
    }
}
