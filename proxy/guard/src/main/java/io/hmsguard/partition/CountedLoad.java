package io.hmsguard.partition;

import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.PartitionLoad;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.Selection;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.function.Function;

/** Hands a call's counter on to the filter that costs and splits the call. */
final class CountedLoad implements PartitionLoad {
    private final PartitionCounter counter;
    private final PartitionLimits limits;
    private final boolean paced;
    private final Function<String, Reply> refusal;
    private Count known;
    private boolean uncountable;
    private OptionalLong rowsServed = OptionalLong.empty();

    CountedLoad(
            PartitionCounter counter,
            Count known,
            PartitionLimits limits,
            boolean paced,
            Function<String, Reply> refusal) {
        this.counter = counter;
        this.known = known;
        this.limits = limits;
        this.paced = paced;
        this.refusal = refusal;
    }

    @Override
    public Selection selection() {
        return counter.selection();
    }

    @Override
    public Count known() {
        return known;
    }

    @Override
    public Count count(long limit) throws IOException {
        try {
            known = uncountable || known.decides(limit) ? known : known.narrowedBy(counter.count(limit));
        } catch (SizeUnknownException unknown) {
            uncountable |= unknown.reason() == Decision.Basis.UNCOUNTABLE;
            if (unknown.reason() == Decision.Basis.INVALID_CALL) {
                known = Count.exactly(0); // The metastore will fail the call before it loads anything.
            }
        }
        return known;
    }

    @Override
    public OptionalLong sampleWidth() throws IOException {
        try {
            return counter.probes().run(metastore -> WidthSample.take(metastore, selection()));
        } catch (SizeUnknownException unknown) {
            return OptionalLong.empty();
        }
    }

    @Override
    public OptionalLong pace() {
        return paced ? OptionalLong.of(limits.maxPartitions()) : OptionalLong.empty();
    }

    @Override
    public boolean isObserved() {
        return limits.observes();
    }

    @Override
    public boolean isPatient() {
        return limits.paces();
    }

    @Override
    public boolean isUncountable() {
        return uncountable;
    }

    void served(long rows) {
        rowsServed = OptionalLong.of(rows);
    }

    @Override
    public OptionalLong rowsServed() {
        return rowsServed;
    }

    @Override
    public Reply refuse(String why) {
        return refusal.apply(why);
    }
}
