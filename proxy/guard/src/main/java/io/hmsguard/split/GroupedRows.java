package io.hmsguard.split;

import com.google.common.io.ByteSource;
import io.hmsguard.metastore.HivePartition;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;

/**
 * The rows of a reply of {@code PartitionSpec}s: one spec for each storage descriptor that partitions below the table's
 * folder share, and last one for the partitions that lie elsewhere. Each batch gives such specs, and equal ones are joined.
 */
final class GroupedRows implements ListingRows {
    static final int SHARED = 4;
    static final int ELSEWHERE = 5;

    private static final int MAX_GROUPS = 100;
    private static final int NUM_BUCKETS = 6;

    /** Returns the specs of the partitions with these names. Each row must have its values. */
    interface SpecFetcher {
        List<Struct> fetch(MetastoreClient metastore, Value names) throws IOException;
    }

    /** A spec's bytes around its list of rows. */
    private record SpecFrame(ByteBuffer before, ByteBuffer after, boolean shared) {}

    private final SplitRead read;
    private final SpecFetcher fetcher;
    private final SpecOrder order;
    private final ByteBuffer before;
    private final ByteBuffer after;
    private final boolean keepsValues;
    private final List<SpecFrame> frames = new ArrayList<>();
    private final List<List<String>> firstValues = new ArrayList<>();
    private final Set<OptionalLong> bucketCounts = new HashSet<>();

    /** The bytes are those of the reply's body around its list of specs. */
    GroupedRows(
            SplitRead read,
            SpecFetcher fetcher,
            SpecOrder order,
            ByteBuffer before,
            ByteBuffer after,
            boolean keepsValues) {
        this.read = read;
        this.fetcher = fetcher;
        this.order = order;
        this.before = before;
        this.after = after;
        this.keepsValues = keepsValues;
    }

    @Override
    public List<RowRun> fetch(MetastoreClient metastore, Value names) throws IOException {
        List<RowRun> runs = new ArrayList<>();
        for (Struct spec : fetcher.fetch(metastore, names)) {
            boolean shared = spec.field(SHARED, TType.STRUCT).isPresent();
            Struct.AroundList cut = spec.aroundList(List.of(shared ? SHARED : ELSEWHERE), 1)
                    .orElseThrow(() -> new Unsplittable("a spec has no partitions"));
            List<Struct> rows = cut.list().structs().toList();
            checkBuckets(
                    shared
                            ? Stream.of(spec.struct(SHARED).struct(2))
                            : rows.stream().map(row -> row.struct(HivePartition.STORAGE)));
            long start = read.bytes();
            read.spool()
                    .write(Value.join(rows.stream()
                            .map(row -> (keepsValues ? row : row.without(1))
                                    .toValue()
                                    .bytes())
                            .toArray(ByteBuffer[]::new)));
            SpecFrame frame = new SpecFrame(Value.join(cut.before()), Value.join(cut.after()), shared);
            runs.add(new RowRun(groupOf(frame, rows.get(0)), rows.size(), start, read.bytes()));
        }
        return runs;
    }

    /** Hive 4 sets apart the partitions whose number of buckets is not that of the first, which a batch does not have. */
    private void checkBuckets(Stream<Struct> descriptors) throws Unsplittable {
        descriptors.forEach(storage -> bucketCounts.add(storage.number(NUM_BUCKETS, TType.I32)));
        Unsplittable.unless(bucketCounts.size() == 1, "its partitions have different numbers of buckets");
    }

    private int groupOf(SpecFrame frame, Struct firstRow) throws Unsplittable {
        if (!frames.contains(frame)) {
            Unsplittable.unless(frames.size() < MAX_GROUPS, "its partitions have too many storage descriptors");
            frames.add(frame);
            firstValues.add(firstRow.strings(1).toList());
        }
        return frames.indexOf(frame);
    }

    @Override
    public List<ByteSource> body(List<RowRun> runs) throws IOException {
        Map<Integer, List<RowRun>> byGroup =
                runs.stream().collect(Collectors.groupingBy(RowRun::group, TreeMap::new, Collectors.toList()));
        List<List<String>> shared = byGroup.keySet().stream()
                .filter(group -> frames.get(group).shared)
                .map(firstValues::get)
                .toList();
        List<List<String>> inOrder = shared.size() > 1 ? order.of(shared) : shared;
        List<Integer> groups = new ArrayList<>(byGroup.keySet());
        groups.sort(Comparator.comparingInt(
                group -> frames.get(group).shared ? inOrder.indexOf(firstValues.get(group)) : MAX_GROUPS));
        List<ByteSource> parts = new ArrayList<>();
        parts.add(Value.source(Value.join(before, Value.listHeader(TType.STRUCT, groups.size()))));
        for (int group : groups) {
            parts.add(Value.source(frames.get(group).before));
            parts.addAll(ListingRows.list(read.spool(), Objects.requireNonNull(byGroup.get(group))));
            parts.add(Value.source(frames.get(group).after));
        }
        parts.add(Value.source(after));
        return parts;
    }
}
