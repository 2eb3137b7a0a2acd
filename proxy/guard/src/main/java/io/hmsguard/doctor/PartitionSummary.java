package io.hmsguard.doctor;

import io.hmsguard.config.Values;
import io.hmsguard.metastore.BoundedReads;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.warehouse.Layout;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a pass over a table's partition names has learnt.
 *
 * @param partitionIndex null unless it holds every partition
 */
record PartitionSummary(long partitions, @Nullable PartitionIndex partitionIndex, List<String> sample) {
    private static final double SHARE_OF_HEAP = 0.75;

    static PartitionSummary take(
            BoundedReads reads, Layout layout, DoctorScope scope, TableFindings notes, Consumer<String> progress)
            throws IOException {
        PartitionNamePager walk = new PartitionNamePager(reads, layout.keys(), scope.page());
        long count = walk.count();
        long heap = (long) (PartitionIndex.heapNeeded(count, layout.keys().size()) / SHARE_OF_HEAP);
        PartitionIndex partitionIndex =
                heap <= Runtime.getRuntime().maxMemory() ? new PartitionIndex(layout, (int) count) : null;
        PartitionSample sample = new PartitionSample(scope.sample(), layout.keys());
        long[] seen = {0};
        walk.forEach(name -> {
            List<String> values = PartitionNames.values(name);
            sample.offer(name, values);
            if (partitionIndex != null) {
                partitionIndex.add(values);
            }
            if (++seen[0] % scope.page() == 0) {
                progress.accept(Values.format(seen[0]) + " of " + Values.format(count) + " partition names");
            }
        });
        String skipped = ", so layouts were not counted and folders were not compared with partitions.";
        if (partitionIndex == null) {
            notes.add(
                    FindingKind.NOT_EXAMINED,
                    "Its " + FindingCounter.counted(count, "partition") + " do not fit the heap" + skipped,
                    "Run again with JAVA_OPTS=-Xmx" + ((heap >> 30) + 1) + "g.");
        } else if (seen[0] < count
                && seen[0] < walk.count()) { // The partitions are counted again, in case some were dropped meanwhile.
            notes.add(
                    FindingKind.NOT_EXAMINED,
                    "Only " + Values.format(seen[0]) + " of its " + FindingCounter.counted(count, "partition")
                            + " could be listed in bounded calls" + skipped,
                    "If the table was being changed, run again. Otherwise a key has too many and too varied values,"
                            + " and belongs among the columns.");
        } else {
            return new PartitionSummary(seen[0], partitionIndex, sample.names());
        }
        return new PartitionSummary(count, null, sample.names());
    }

    boolean isSampledWhole() {
        return sample.size() >= partitions;
    }

    /** Returns the end of a sentence about what the sample holds. */
    String amongTheSample() {
        return isSampledWhole() ? "" : ", in a sample of " + FindingCounter.counted(sample.size(), "partition");
    }
}
