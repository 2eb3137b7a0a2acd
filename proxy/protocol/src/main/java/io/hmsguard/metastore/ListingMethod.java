package io.hmsguard.metastore;

import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * One row of the table of calls that list partitions.
 *
 * @param inRequest whether the fields are in a request struct, the only argument, rather than arguments themselves
 */
public record ListingMethod(
        String name,
        Unit unit,
        boolean inRequest,
        TableFields table,
        Function<Struct, Selector> selector,
        ToLongFunction<Struct> max,
        ReplyShape reply,
        RefusalForm refusal) {

    /** What a listing returns for each partition, which decides the limit that applies. */
    public enum Unit {
        PARTITIONS,
        /** A name or key values: a thirtieth of a partition's size. */
        NAMES,
        STATISTICS
    }

    /** Empty if the call names no table. */
    public Optional<Listing> read(Message call) {
        Struct fields = inRequest ? call.body().struct(1) : call.body();
        return table.read(fields).map(ref -> {
            Selection selection = new Selection(ref, selector.apply(fields), max.applyAsLong(fields));
            return new Listing(this, call.header(), fields, selection);
        });
    }
}
