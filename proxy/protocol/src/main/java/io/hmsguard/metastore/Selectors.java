package io.hmsguard.metastore;

import static java.util.stream.Collectors.joining;

import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import org.apache.thrift.protocol.TType;

/** Reads selectors from requests as the metastore does, including its many ways of understanding "all". */
final class Selectors {
    /** A spec with more values than the table has keys is an error, so the rest need not be kept. */
    private static final int MAX_SPEC_VALUES = 256;

    private static final int BY_NAMES = 0;
    private static final int BY_VALUES = 1;
    private static final int BY_EXPR = 2;
    private static final Selector NO_NAMES = names(1).apply(Struct.EMPTY.with(1, Value.strings(List.of())));

    private Selectors() {}

    static Function<Struct, Selector> all() {
        return request -> Selector.ALL;
    }

    static Function<Struct, Selector> spec(int id) {
        return request -> request.list(id).map(Selectors::spec).orElse(Selector.ALL);
    }

    static Function<Struct, Selector> filter(int id) {
        return request -> filter(request.string(id).orElse(""));
    }

    static Function<Struct, Selector> names(int id) {
        return request -> request.list(id).<Selector>map(Selector.Names::new).orElse(NO_NAMES);
    }

    /** Names if the request has them, which then beat everything else in it. */
    static Function<Struct, Selector> namesOr(int id, Function<Struct, Selector> otherwise) {
        return request -> (request.list(id).isPresent() ? names(id) : otherwise).apply(request);
    }

    static Selector expression(Struct request) {
        // The listing takes an empty expression for "all", where the probe would fail on it.
        boolean empty = request.binary(3).filter(bytes -> !bytes.hasRemaining()).isPresent();
        return empty ? Selector.ALL : new Selector.Expression(request);
    }

    static Selector keyValues(Struct request) {
        return request.string(5)
                .filter(text -> !text.isEmpty())
                .map(Selectors::filter)
                .orElseGet(() -> new Selector.KeyValues(request));
    }

    /** {@code GetPartitionsRequest}. Without a list of fields to project, the metastore ignores the filter. */
    static Selector filterSpec(Struct request) {
        Struct spec = request.struct(8);
        Elements filters = spec.list(8).orElse(null);
        if (filters == null
                || request.struct(7).list(1).filter(fields -> fields.size() > 0).isEmpty()) {
            return Selector.ALL;
        }
        return switch ((int) spec.number(7, TType.I32).orElse(-1)) {
            case BY_NAMES -> new Selector.Names(filters);
            // Even if blank: the metastore checks these values as it checks a probe's.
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
