package io.hmsguard.partition;

import static io.hmsguard.metastore.MetastoreClient.LARGEST_MAX;
import static io.hmsguard.metastore.MetastoreClient.NO_MAX;

import com.carrotsearch.hppc.LongHashSet;
import com.google.common.collect.Streams;
import com.google.common.math.LongMath;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.thrift.protocol.TType;

/** Counts the partitions that one call would load. It tries the request, then the cache, and only then a probe. */
final class PartitionCounter {
    private static final List<String> ANY_VALUES = List.of("");
    private static final int SAMPLE_NAMES = 32;
    /** Only this many names beyond the limit are checked. A longer list counts as over the limit. */
    private static final int MAX_CHECKED_NAMES = 250_000;

    private final Selection selection;
    private final TableRef table;
    private final PartitionCountCache.TableCounts cached;
    private final ExpressionSizes expressions;
    private final String sessionKey;
    private final ProbeRunner probes;
    private final boolean loadsPartitions;
    private final long versionAtArrival;

    /** Pass false for {@code loadsPartitions} if the call lists only names. */
    PartitionCounter(
            Selection selection,
            boolean loadsPartitions,
            PartitionCountCache sizes,
            ExpressionSizes expressions,
            String sessionKey,
            ProbeRunner probes) {
        this.expressions = expressions;
        this.selection = selection;
        this.table = selection.table();
        this.loadsPartitions = loadsPartitions;
        this.cached = sizes.of(table.name());
        this.sessionKey = sessionKey;
        this.probes = probes;
        this.versionAtArrival = cached.version();
    }

    /** Counts only as far as needed to tell whether the call is within the limit or over it. */
    Count count(long limit) throws IOException, SizeUnknownException {
        Count known = bound();
        if (known.isWithin(limit)) {
            return known;
        }
        Count counted = isCountedByItself() ? cached.lookUp(sessionKey, selection.selector()) : Count.UNKNOWN;
        if (counted.isWithin(limit)) {
            return counted.cappedAt(selection.atMost());
        }
        if (selection.max() == 0
                && !(selection.selector() instanceof Selector.Names)
                && probes.run(client -> client.isHive4OrLater(table))) {
            return Count.exactly(0);
        }
        Count size = measureTable(limit);
        if (selection.selector() instanceof Selector.All) {
            return size.cappedAt(selection.atMost());
        }
        return size.isWithin(limit)
                ? Count.atMost(size.atMost())
                : measureSelection(limit).cappedAt(selection.atMost());
    }

    /** Returns the upper bound that the request and this session's cached table size give without a probe. */
    private Count bound() {
        return Count.atMost(Math.min(
                selection.atMost(), cached.lookUp(sessionKey, Selector.ALL).atMost()));
    }

    /** Hashing a list of names to look it up would cost more than it saves. */
    private boolean isCountedByItself() {
        return !(selection.selector() instanceof Selector.Names);
    }

    /** A reply with as many rows as were counted confirms the count, so a repeated query needs no further probe. */
    void served(long rows) {
        if (isCountedByItself()
                && rows < selection.atMost()
                && cached.lookUp(sessionKey, selection.selector()).equals(Count.exactly(rows))) {
            cached.remember(versionAtArrival, sessionKey, selection.selector(), Count.exactly(rows));
        }
    }

    Selection selection() {
        return selection;
    }

    ProbeRunner probes() {
        return probes;
    }

    /** Returns the table's partition keys, or none if no probe has seen them yet. */
    List<String> keys() {
        return cached.keys();
    }

    /**
     * Returns the names that match a partition. Listing a large table is slow, so on such a table all the names are
     * assumed to exist if a sample of the batch does.
     */
    LongHashSet existing(LongHashSet names, Optional<Selector.Names> batch) throws IOException, SizeUnknownException {
        LongHashSet found = new LongHashSet();
        if (cached.size().atLeast() < LARGEST_MAX
                && find(names, found, LARGEST_MAX).isExact()) {
            return found;
        }
        if (batch.isPresent() && sampleExists(batch.get())) {
            return names;
        }
        find(names, found, NO_MAX);
        return found;
    }

    private Count find(LongHashSet wanted, LongHashSet found, int max) throws IOException, SizeUnknownException {
        long version = cached.version();
        Count size = probes.run(client -> tableNames(client, max, name -> {
            long hash = NameHash.of(name);
            if (wanted.contains(hash)) {
                found.add(hash);
            }
        }));
        cached.remember(version, sessionKey, Selector.ALL, size);
        return size;
    }

    private boolean sampleExists(Selector.Names batch) throws IOException, SizeUnknownException {
        int step = Math.max(1, batch.names().size() / SAMPLE_NAMES);
        List<String> sample = Streams.mapWithIndex(batch.names().strings(), (name, i) -> i % step == 0 ? name : "")
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
        Struct arguments = table.asArguments().with(3, Value.strings(sample));
        return probes.run(client -> client.list("get_partitions_by_names", arguments, ReplyShape.LIST, ReplyShape.SKIP))
                == sample.size();
    }

    private Count measureTable(long limit) throws IOException, SizeUnknownException {
        Count size = lookUpTable(limit);
        if (size.decides(limit)) {
            return size;
        }
        try (SharedProbes.ProbeLock lock = cached.awaitSizeProbe(probes::mayWaitForAnother)) {
            size = lookUpTable(limit);
            if (!size.decides(limit) && lock.followsAnother() && cached.size().exceeds(limit) && seesPartitions()) {
                size = cached.adoptSize(sessionKey);
            }
            return size.decides(limit) ? size : measure(Selector.ALL, limit);
        }
    }

    /** A caller who may not read the table must get the metastore's own error, and learn nothing of its size. */
    private boolean seesPartitions() throws IOException, SizeUnknownException {
        return probes.run(this::firstName).exceeds(0);
    }

    /** Uses another user's table size only to skip to the probe of the selection. It never serves or refuses a call. */
    private Count lookUpTable(long limit) {
        Count own = cached.lookUp(sessionKey, Selector.ALL);
        return own.decides(limit) || selection.selector() instanceof Selector.All ? own : cached.size();
    }

    private Count measureSelection(long limit) throws IOException, SizeUnknownException {
        Selector selector = selection.selector();
        Count count = cached.lookUp(sessionKey, selector);
        if (count.decides(limit)) {
            return count;
        }
        try (SharedProbes.ProbeLock lock =
                cached.awaitSelectionProbe(sessionKey, selector, probes::mayWaitForAnother)) {
            count = cached.lookUp(sessionKey, selector);
            return count.decides(limit) ? count : measure(selector, limit);
        } catch (SizeUnknownException unknown) {
            Count returnedBefore = expressions.lookUp(selection);
            if (unknown.reason() == Decision.Basis.UNCOUNTABLE && returnedBefore.exceeds(limit) && seesPartitions()) {
                return returnedBefore;
            }
            throw unknown;
        }
    }

    private Count measure(Selector selector, long limit) throws IOException, SizeUnknownException {
        long version = cached.version();
        Count count = selector instanceof Selector.Names byName
                ? countNames(byName, limit)
                : probes.run(client -> probe(client, selector, limit));
        cached.remember(version, sessionKey, selector, count);
        return count;
    }

    private Count countNames(Selector.Names byName, long limit) throws IOException, SizeUnknownException {
        long most = LongMath.saturatedAdd(limit, MAX_CHECKED_NAMES);
        long[] distinct = NameHash.distinct(byName.names(), most);
        if (distinct.length <= limit) {
            return Count.atMost(distinct.length);
        }
        return distinct.length == most
                ? Count.atLeast(limit + 1)
                : Count.exactly(existing(LongHashSet.from(distinct), Optional.of(byName))
                        .size());
    }

    private Count probe(MetastoreClient client, Selector selector, long limit) throws IOException {
        int max = limit < LARGEST_MAX ? (int) limit + 1 : NO_MAX;
        if (selector instanceof Selector.Filter filter) {
            return Count.exactly(client.countByFilter(table, filter.text()));
        } else if (selector instanceof Selector.Spec spec) {
            return names(client, loadsPartitions ? asPartitionListingsMatch(spec) : spec.values(), max, name -> {});
        } else if (selector instanceof Selector.Expression expression) {
            // The probe uses the call's own maximum if that is lower, since the metastore ignores it for both or
            // neither.
            int own = (int) expression.request().number(5, TType.I16).orElse(NO_MAX);
            boolean ownIsLower = own >= 0 && own <= limit;
            long rows = client.countByExpression(expression.request(), ownIsLower ? own : max);
            return ownIsLower ? Count.exactly(rows) : upTo(max, rows);
        } else if (selector instanceof Selector.PartitionValues values) {
            return upTo(limit + 1, client.countKeyValues(values.request(), limit + 1));
        } else if (max != NO_MAX) {
            return tableNames(client, max, name -> {});
        }
        firstName(client); // This reads the partition keys, which a refusal names.
        return Count.exactly(client.countByFilter(table, ""));
    }

    /** Falls back to a count if no name is listed, because a filter hook hides names that a listing would still load. */
    private Count tableNames(MetastoreClient client, int max, Consumer<ByteBuffer> each) throws IOException {
        Count listed = names(client, ANY_VALUES, max, each);
        return listed.exceeds(0) ? listed : Count.exactly(client.countByFilter(table, ""));
    }

    private Count firstName(MetastoreClient client) throws IOException {
        return names(client, ANY_VALUES, 1, name -> {});
    }

    /** Translates the wildcard, which is "_" in a partition listing but "." in the name listing that probes for it. */
    private static List<String> asPartitionListingsMatch(Selector.Spec spec) {
        return spec.values().stream().map(value -> value.replace('_', '.')).toList();
    }

    private Count names(MetastoreClient client, List<String> values, int max, Consumer<ByteBuffer> each)
            throws IOException {
        ReplyShape.Rows rows = (reader, type, count) -> {
            for (int i = 0; i < count; i++) {
                ByteBuffer name = reader.readShortBinary();
                if (i == 0) {
                    cached.setKeys(PartitionNames.keys(Value.text(name)));
                }
                each.accept(name);
            }
        };
        return upTo(max, client.namesBySpec(table, values, max, rows));
    }

    private static Count upTo(long max, long rows) {
        return rows == max ? Count.atLeast(rows) : Count.exactly(rows);
    }
}
