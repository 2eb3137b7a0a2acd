package io.hmsguard.wire;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;

/**
 * A read-only view of an encoded struct that {@link WireReader} has already checked. It decodes on demand and keeps no
 * index, so its memory does not depend on what the bytes hold. An edit makes a copy in which every other field, known
 * or not, keeps its bytes.
 *
 * <p>Look-ups agree with Thrift's generated readers: a field of another type does not count, and the last one wins.
 */
public final class Struct {
    public static final Struct EMPTY = new Struct(Value.stop());

    private static final int FIELD_HEADER_BYTES = 3;
    private static final int MAP_HEADER_BYTES = 6;

    private interface FieldVisitor {
        void visit(int id, byte type, int valueStart, int end);
    }

    private final ByteBuffer bytes;

    Struct(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    public Optional<Value> field(int id, byte type) {
        int[] found = {-1, -1};
        forEachField((fieldId, fieldType, start, end) -> {
            if (fieldId == id && fieldType == type) {
                found[0] = start;
                found[1] = end;
            }
        });
        return found[0] < 0
                ? Optional.empty()
                : Optional.of(new Value(type, bytes.slice(found[0], found[1] - found[0])));
    }

    public Optional<ByteBuffer> binary(int id) {
        return field(id, TType.STRING).map(value -> value.bytes().position(4).slice());
    }

    public Optional<String> string(int id) {
        return binary(id).map(Value::text);
    }

    /** The type must be I16, I32 or I64. */
    public OptionalLong number(int id, byte type) {
        return field(id, type)
                .map(Value::bytes)
                .map(value -> OptionalLong.of(
                        switch (type) {
                            case TType.I16 -> value.getShort();
                            case TType.I32 -> value.getInt();
                            default -> value.getLong();
                        }))
                .orElse(OptionalLong.empty());
    }

    public boolean isTrue(int id) {
        return field(id, TType.BOOL).filter(value -> value.bytes().get() == 1).isPresent();
    }

    /** Returns the struct in that field, or an empty one. */
    public Struct struct(int id) {
        return field(id, TType.STRUCT).map(value -> new Struct(value.bytes())).orElse(EMPTY);
    }

    public Optional<Elements> list(int id) {
        return field(id, TType.LIST).map(value -> new Elements(value.bytes()));
    }

    public Stream<Struct> structs(int id) {
        return list(id).map(Elements::structs).orElseGet(Stream::empty);
    }

    public Stream<String> strings(int id) {
        return list(id).map(Elements::strings).orElseGet(Stream::empty);
    }

    /** Returns the value for a key in a field that maps strings to strings. */
    public Optional<String> mapValue(int id, String key) {
        ByteBuffer wanted = Value.string(key).bytes();
        List<ByteBuffer> found = new ArrayList<>();
        forEachEntry(id, (entryKey, value) -> {
            if (entryKey.equals(wanted)) {
                found.clear();
                found.add(value);
            }
        });
        return found.stream().findFirst().map(value -> Value.text(value.position(4)));
    }

    /** Returns a copy with that entry in a field that maps strings to strings. Other entries keep their bytes. */
    public Struct withMapEntry(int id, String key, String value) {
        List<ByteBuffer> entries = entriesWithout(id, key);
        entries.add(Value.join(Value.string(key).bytes(), Value.string(value).bytes()));
        return with(id, Value.stringMap(entries));
    }

    public Struct withoutMapEntry(int id, String key) {
        return mapValue(id, key).isEmpty() ? this : with(id, Value.stringMap(entriesWithout(id, key)));
    }

    private List<ByteBuffer> entriesWithout(int id, String key) {
        List<ByteBuffer> others = new ArrayList<>();
        ByteBuffer unwanted = Value.string(key).bytes();
        forEachEntry(id, (entryKey, value) -> {
            if (!entryKey.equals(unwanted)) {
                others.add(Value.join(entryKey, value));
            }
        });
        return others;
    }

    /** The visitor gets keys and values still encoded, with their lengths. */
    private void forEachEntry(int id, BiConsumer<ByteBuffer, ByteBuffer> visitor) {
        ByteBuffer map = field(id, TType.MAP).map(Value::bytes).orElse(null);
        if (map == null || map.get(0) != TType.STRING || map.get(1) != TType.STRING) {
            return;
        }
        for (int at = MAP_HEADER_BYTES; at < map.limit(); ) {
            int valueAt = at + 4 + map.getInt(at);
            int end = valueAt + 4 + map.getInt(valueAt);
            visitor.accept(map.slice(at, valueAt - at), map.slice(valueAt, end - valueAt));
            at = end;
        }
    }

    /** Edits the struct in that field, or each struct of the list in it. If nothing changes, returns this one. */
    public Struct edit(int id, UnaryOperator<Struct> change) {
        return editAt(List.of(id), change);
    }

    /** Returns the structs at the end of a path of field ids. The path leads through each element of a list on its way. */
    public Stream<Struct> structsAt(List<Integer> path) {
        Stream<Struct> found = Stream.of(this);
        for (int id : path) {
            found = found.flatMap(outer -> outer.field(id, TType.STRUCT)
                    .map(value -> Stream.of(new Struct(value.bytes())))
                    .orElseGet(() -> outer.structs(id)));
        }
        return found;
    }

    /** Edits the structs at the end of a path, with a single copy, since the whole may be a large request. */
    public Struct editAt(List<Integer> path, UnaryOperator<Struct> change) {
        if (path.isEmpty()) {
            return change.apply(this);
        }
        Splice edited = new Splice(bytes);
        structsAt(path).forEachOrdered(before -> {
            Struct after = change.apply(before);
            if (after != before) {
                edited.replace(before.bytes, after.bytes);
            }
        });
        return edited.finish().map(Struct::new).orElse(this);
    }

    /** A list, and the bytes of the struct before and after it. */
    public record AroundList(ByteBuffer before, Elements list, ByteBuffer after) {}

    /** Cuts the struct around the list in that field of the first struct at the end of the path. */
    public Optional<AroundList> aroundList(List<Integer> path, int id) {
        return structsAt(path).findFirst().flatMap(owner -> owner.list(id)).map(list -> {
            int start = list.bytes().arrayOffset() - bytes.arrayOffset();
            int end = start + list.bytes().limit();
            return new AroundList(bytes.slice(0, start), list, bytes.slice(end, bytes.limit() - end));
        });
    }

    private ByteBuffer fieldsBetween(int firstId, int lastId) {
        List<ByteBuffer> kept = new ArrayList<>();
        forEachField((id, type, start, end) -> {
            if (id >= firstId && id <= lastId) {
                kept.add(bytes.slice(start - FIELD_HEADER_BYTES, end - start + FIELD_HEADER_BYTES));
            }
        });
        return Value.join(kept.toArray(ByteBuffer[]::new));
    }

    /** Returns a copy with the field where Thrift's generated writers put it, in the order of ids. */
    public Struct withInOrder(int id, Value value) {
        return ofFields(new ArrayList<>(List.of(
                fieldsBetween(Short.MIN_VALUE, id - 1),
                Value.fieldHeader(id, value.type()),
                value.bytes(),
                fieldsBetween(id + 1, Short.MAX_VALUE))));
    }

    public boolean hasOnly(Set<Integer> ids) {
        boolean[] only = {true};
        forEachField((id, type, start, end) -> only[0] &= ids.contains(id));
        return only[0];
    }

    public Struct with(int id, Value value) {
        List<ByteBuffer> parts = fieldsWithout(id);
        parts.add(Value.fieldHeader(id, value.type()));
        parts.add(value.bytes());
        return ofFields(parts);
    }

    public Struct without(int id) {
        return ofFields(fieldsWithout(id));
    }

    private List<ByteBuffer> fieldsWithout(int id) {
        List<ByteBuffer> kept = new ArrayList<>();
        int[] keptFrom = {0};
        forEachField((fieldId, type, start, end) -> {
            if (fieldId == id) {
                if (start - FIELD_HEADER_BYTES > keptFrom[0]) {
                    kept.add(bytes.slice(keptFrom[0], start - FIELD_HEADER_BYTES - keptFrom[0]));
                }
                keptFrom[0] = end;
            }
        });
        kept.add(bytes.slice(keptFrom[0], bytes.limit() - 1 - keptFrom[0]));
        return kept;
    }

    private static Struct ofFields(List<ByteBuffer> fields) {
        fields.add(Value.stop());
        return new Struct(Value.join(fields.toArray(ByteBuffer[]::new)));
    }

    public Value toValue() {
        return new Value(TType.STRUCT, bytes);
    }

    private void forEachField(FieldVisitor visitor) {
        Skipper skipper = new Skipper(bytes);
        for (int at = 0; bytes.get(at) != TType.STOP; ) {
            byte type = bytes.get(at);
            int end = skipper.endOf(type, at + FIELD_HEADER_BYTES);
            visitor.visit(bytes.getShort(at + 1), type, at + FIELD_HEADER_BYTES, end);
            at = end;
        }
    }
}
