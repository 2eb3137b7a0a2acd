package io.hmsguard.metastore;

import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.thrift.protocol.TType;

/** Where the rows are in a listing's reply. A wrapped list is field 1 of a response struct. */
public enum ReplyShape {
    LIST(false, TType.STRUCT),
    WRAPPED_LIST(true, TType.STRUCT),
    NAMES(false, TType.STRING),
    WRAPPED_NAMES(true, TType.STRING),
    /** The reply is a list of {@code PartitionSpec}, each of which holds a list of partitions. */
    SPECS(false, TType.STRUCT),
    WRAPPED_SPECS(true, TType.STRUCT),
    /** The reply holds no list of partitions. */
    OTHER(false, TType.STOP);

    /** Reads all the elements of one list of rows. */
    public interface Rows {
        void read(WireReader reader, byte type, int count) throws IOException;
    }

    public static final Rows SKIP = WireReader::skipElements;

    private final boolean wrapped;
    private final byte elementType;

    ReplyShape(boolean wrapped, byte elementType) {
        this.wrapped = wrapped;
        this.elementType = elementType;
    }

    static Rows eachText(Consumer<String> action) {
        return (reader, type, count) -> {
            for (int i = 0; i < count; i++) {
                action.accept(Value.text(reader.readShortBinary()));
            }
        };
    }

    public boolean holdsNames() {
        return elementType == TType.STRING;
    }

    /** Walks the body of a successful reply, and returns how many rows it holds. */
    public long walk(WireReader reader, Rows rows) throws IOException {
        long[] total = {0};
        Rows counting = (in, type, count) -> {
            total[0] += count;
            rows.read(in, type, count);
        };
        WireReader.ValueReader list =
                holdsSpecs() ? () -> readSpecs(reader, counting) : () -> readRows(reader, counting);
        if (this == OTHER) {
            reader.skipStruct();
        } else if (wrapped) {
            reader.readField(0, TType.STRUCT, () -> reader.readField(1, TType.LIST, list));
        } else {
            reader.readField(0, TType.LIST, list);
        }
        return total[0];
    }

    private void readRows(WireReader reader, Rows rows) throws IOException {
        rows.read(reader, elementType, reader.readListOf(elementType));
    }

    private void readSpecs(WireReader reader, Rows rows) throws IOException {
        for (int left = reader.readListOf(TType.STRUCT); left > 0; left--) {
            reader.readStruct((id, type) -> {
                boolean holdsPartitions = (id == 4 || id == 5) && type == TType.STRUCT;
                if (holdsPartitions) {
                    reader.readField(1, TType.LIST, () -> readRows(reader, rows));
                }
                return holdsPartitions;
            });
        }
    }

    public boolean holdsSpecs() {
        return this == SPECS || this == WRAPPED_SPECS;
    }

    public boolean isWrapped() {
        return wrapped;
    }

    /** Returns the bytes of the body before its list. */
    public ByteBuffer opening() {
        return wrapped
                ? Value.join(Value.fieldHeader(0, TType.STRUCT), Value.fieldHeader(1, TType.LIST))
                : Value.fieldHeader(0, TType.LIST);
    }

    /** Cuts a successful reply's body around its list. */
    public Optional<Struct.AroundList> cut(Struct body) {
        return wrapped ? body.aroundList(List.of(0), 1) : body.aroundList(List.of(), 0);
    }

    /** Returns the bytes after the list. */
    public ByteBuffer closing() {
        return wrapped ? Value.join(Value.stop(), Value.stop()) : Value.stop();
    }
}
