package io.hmsguard.metastore;

import static java.util.stream.Collectors.joining;

import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.thrift.protocol.TType;

/** Reads selectors and maximums from requests as the metastore does, including its many ways of understanding "all". */
final class Selectors {
    /** A spec with more values than the table has keys is an error, so the rest need not be kept. */
    private static final int MAX_SPEC_VALUES = 256;

    private static final int BY_NAMES = 0;
    private static final int BY_VALUES = 1;
    private static final int BY_EXPR = 2;
    private static final Selector NO_NAMES = names(1).apply(Struct.EMPTY.with(1, Value.strings(List.of())));

    /** Expressions use this too, because the metastore ignores the maximum of one that it cannot turn into SQL. */
    static final ToLongFunction<Struct> NO_MAX = request -> Selection.NO_MAX;

    private Selectors() {}

    static ToLongFunction<Struct> i16(int id) {
        return request -> negativeIsAll(request.number(id, TType.I16).orElse(-1));
    }

    /** The metastore cuts a 32-bit maximum to 16 bits, so 40,000 means all. */
    static ToLongFunction<Struct> i32(int id) {
        return request -> negativeIsAll((short) request.number(id, TType.I32).orElse(-1));
    }

    /** Zero means all without a filter, and none with one. */
    static long maxValues(Struct request) {
        long max = request.number(8, TType.I64).orElse(-1);
        return max == 0 && keyValues(request) instanceof Selector.PartitionValues
                ? Selection.NO_MAX
                : negativeIsAll(max);
    }

    private static long negativeIsAll(long max) {
        return max < 0 ? Selection.NO_MAX : max;
    }

    /** The spec is a {@code RequestPartsSpec}. Several expressions cannot be counted together, so they count as all. */
    static Selector dropped(TableRef table, Struct spec) {
        return spec.list(2)
                .filter(expressions -> expressions.size() == 1)
                .flatMap(expressions -> expressions.structs().findFirst())
                .flatMap(expression -> expression.binary(1))
                .map(bytes ->
                        expression(TableFields.EXPRESSION_REQUEST.write(table).with(3, Value.binary(bytes))))
                .orElseGet(() -> namesOr(1, all()).apply(spec));
    }

    static Function<Struct, Selector> all() {
        return request -> Selector.ALL;
    }

    static Function<Struct, Selector> spec(int id) {
        return request -> request.list(id).map(Selectors::spec).orElse(Selector.ALL);
    }

    static Function<Struct, Selector> filter(int id) {
        return request -> isTooLong(request, id)
                ? Selector.ALL
                : filter(request.string(id).orElse(""));
    }

    static Function<Struct, Selector> names(int id) {
        return request -> request.list(id).<Selector>map(Selector.Names::new).orElse(NO_NAMES);
    }

    /** Prefers a list of names, because the metastore then ignores the request's other criteria. */
    static Function<Struct, Selector> namesOr(int id, Function<Struct, Selector> otherwise) {
        return request -> (request.list(id).isPresent() ? names(id) : otherwise).apply(request);
    }

    static Selector expression(Struct request) {
        // The listing takes an empty expression for "all", where the probe would fail on it.
        boolean empty = request.binary(3).filter(bytes -> !bytes.hasRemaining()).isPresent();
        return empty || isTooLong(request, 3) ? Selector.ALL : new Selector.Expression(request);
    }

    private static boolean isTooLong(Struct request, int id) {
        return request.binary(id)
                .filter(bytes -> bytes.remaining() > Selector.MAX_FILTER_BYTES)
                .isPresent();
    }

    static Selector keyValues(Struct request) {
        return isTooLong(request, 5)
                ? Selector.ALL
                : request.string(5)
                        .filter(text -> !text.isEmpty())
                        .map(Selectors::filter)
                        .orElseGet(() -> new Selector.PartitionValues(request));
    }

    /** Reads a {@code GetPartitionsRequest}. The metastore ignores its filter unless it lists fields to project. */
    static Selector filterSpec(Struct request) {
        Struct spec = request.struct(8);
        Elements filters = spec.list(8).orElse(null);
        if (filters == null
                || request.struct(7).list(1).filter(fields -> fields.size() > 0).isEmpty()) {
            return Selector.ALL;
        }
        return switch ((int) spec.number(7, TType.I32).orElse(-1)) {
            case BY_NAMES -> new Selector.Names(filters);
            // Blank values stay a spec, because the metastore validates them as it does a probe's.
            case BY_VALUES ->
                new Selector.Spec(filters.strings().limit(MAX_SPEC_VALUES).toList());
            case BY_EXPR ->
                filter(filters.strings().map(text -> "(" + text + ")").collect(joining(" AND ")));
            default -> Selector.ALL;
        };
    }

    private static Selector spec(Elements values) {
        return values.binaries().noneMatch(ByteBuffer::hasRemaining)
                ? Selector.ALL
                : new Selector.Spec(values.strings().limit(MAX_SPEC_VALUES).toList());
    }

    private static Selector filter(String text) {
        return text.isEmpty() ? Selector.ALL : new Selector.Filter(text);
    }
}
