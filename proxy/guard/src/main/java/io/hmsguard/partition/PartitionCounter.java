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

/** Learns how many partitions one call would load, by the cheapest way that is sure to be right. */
final class PartitionCounter {
    private static final List<String> ANY_VALUES = List.of("");
    private static final int SAMPLE_NAMES = 32;
    /** Of a longer list, only so many names are checked, and the rest are taken to exist. */
    private static final int MAX_CHECKED_NAMES = 250_000;

    private final Selection selection;
    private final TableRef table;
    private final PartitionCountCache.TableCounts facts;
    private final ExpressionSizes expressions;
    private final String viewpoint;
    private final ProbeRunner probes;
    private final boolean loadsPartitions;

    /** The flag is false for a call that lists names alone. */
    PartitionCounter(
            Selection selection,
            boolean loadsPartitions,
            PartitionCountCache sizes,
            ExpressionSizes expressions,
            String viewpoint,
            ProbeRunner probes) {
        this.expressions = expressions;
        this.selection = selection;
        this.table = selection.table();
        this.loadsPartitions = loadsPartitions;
        this.facts = sizes.of(table.name());
        this.viewpoint = viewpoint;
        this.probes = probes;
    }

    /** The result is either within the limit or over it. */
    Count count(long limit) throws IOException, SizeUnknownException {
        Count known = bound();
        if (known.isWithin(limit)) {
            return known;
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

    /** What follows from the call itself and from what this viewpoint has seen of the table. */
    private Count bound() {
        return Count.atMost(Math.min(
                selection.atMost(), facts.recall(viewpoint, Selector.ALL).atMost()));
    }

    Selection selection() {
        return selection;
    }

    ProbeRunner probes() {
        return probes;
    }

    /** The partition keys, if a probe has come across them. */
    List<String> keys() {
        return facts.keys();
    }

    /**
     * Those of the names that exist. Listing a large table takes long, so there all are taken to exist if a sample of
     * the given batch does.
     */
    LongHashSet existing(LongHashSet names, Optional<Selector.Names> batch) throws IOException, SizeUnknownException {
        LongHashSet found = new LongHashSet();
        if (facts.size().atLeast() < LARGEST_MAX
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
        long version = facts.version();
        Count size = probes.run(client -> tableNames(client, max, name -> {
            long hash = NameHash.of(name);
            if (wanted.contains(hash)) {
                found.add(hash);
            }
        }));
        facts.remember(version, viewpoint, Selector.ALL, size);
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
        Count size = recallTable(limit);
        if (size.decides(limit)) {
            return size;
        }
        try (SharedProbes.ProbeLock turn = facts.awaitSizeProbe(probes::mayWaitForAnother)) {
            size = recallTable(limit);
            if (!size.decides(limit) && turn.followsAnother() && facts.size().exceeds(limit) && seesPartitions()) {
                size = facts.adoptSize(viewpoint);
            }
            return size.decides(limit) ? size : measure(Selector.ALL, limit);
        }
    }

    /** A caller who may not read the table must get the metastore's own error, and learn nothing of its size. */
    private boolean seesPartitions() throws IOException, SizeUnknownException {
        return probes.run(this::firstName).exceeds(0);
    }

    /** Another's count may send a call on to a narrower probe. It neither lets a call pass nor refuses it. */
    private Count recallTable(long limit) {
        Count own = facts.recall(viewpoint, Selector.ALL);
        return own.decides(limit) || selection.selector() instanceof Selector.All ? own : facts.size();
    }

    private Count measureSelection(long limit) throws IOException, SizeUnknownException {
        Selector selector = selection.selector();
        Count count = facts.recall(viewpoint, selector);
        if (count.decides(limit)) {
            return count;
        }
        try (SharedProbes.ProbeLock turn = facts.awaitTurn(viewpoint, selector, probes::mayWaitForAnother)) {
            count = facts.recall(viewpoint, selector);
            return count.decides(limit) ? count : measure(selector, limit);
        } catch (SizeUnknownException unknown) {
            Count returnedBefore = expressions.recall(selection);
            if (unknown.reason() == Decision.Basis.UNCOUNTABLE && returnedBefore.exceeds(limit) && seesPartitions()) {
                return returnedBefore;
            }
            throw unknown;
        }
    }

    private Count measure(Selector selector, long limit) throws IOException, SizeUnknownException {
        long version = facts.version();
        Count count = selector instanceof Selector.Names byName
                ? countNames(byName, limit)
                : probes.run(client -> probe(client, selector, limit));
        facts.remember(version, viewpoint, selector, count);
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
            // With the caller's own maximum if that is lower: the probe ignores it exactly when the call would.
            int own = (int) expression.request().number(5, TType.I16).orElse(NO_MAX);
            boolean ownIsLower = own >= 0 && own <= limit;
            long rows = client.countByExpression(expression.request(), ownIsLower ? own : max);
            return ownIsLower ? Count.exactly(rows) : upTo(max, rows);
        } else if (selector instanceof Selector.PartitionValues values) {
            return upTo(limit + 1, client.countKeyValues(values.request(), limit + 1));
        } else if (max != NO_MAX) {
            return tableNames(client, max, name -> {});
        }
        firstName(client); // for the keys
        return Count.exactly(client.countByFilter(table, ""));
    }

    /** A filter hook can hide every name while a listing still loads every partition. It does not change a count. */
    private Count tableNames(MetastoreClient client, int max, Consumer<ByteBuffer> each) throws IOException {
        Count listed = names(client, ANY_VALUES, max, each);
        return listed.exceeds(0) ? listed : Count.exactly(client.countByFilter(table, ""));
    }

    private Count firstName(MetastoreClient client) throws IOException {
        return names(client, ANY_VALUES, 1, name -> {});
    }

    /** A partition listing takes "_" for any character; the name listing that counts for it takes "." so. */
    private static List<String> asPartitionListingsMatch(Selector.Spec spec) {
        return spec.values().stream().map(value -> value.replace('_', '.')).toList();
    }

    private Count names(MetastoreClient client, List<String> values, int max, Consumer<ByteBuffer> each)
            throws IOException {
        ReplyShape.Rows rows = (reader, type, count) -> {
            for (int i = 0; i < count; i++) {
                ByteBuffer name = reader.readShortBinary();
                if (i == 0) {
                    facts.setKeys(PartitionNames.keys(Value.text(name)));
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
