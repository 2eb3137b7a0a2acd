package io.hmsguard.doctor;

import io.hmsguard.config.Values;
import java.time.YearMonth;
import java.util.List;

/** Checks how many partitions a table has, and how much each holds. */
record SizeCheck(PartitionSummary partitionSummary, long limit, YearMonth now, TableFindings notes) {
    private static final long TINY_PARTITION = 16L << 20;
    private static final long WORTHWHILE_PARTITION = 256L << 20;
    private static final int MANY = 100;
    private static final int ENOUGH_TO_TELL = 10;

    void checkCount() {
        if (partitionSummary.partitions() > limit) {
            add(
                    FindingKind.TOO_MANY_PARTITIONS,
                    "It has %s, more than %s. A query with no filter on its keys makes the metastore load them all."
                            .formatted(
                                    FindingCounter.counted(partitionSummary.partitions(), "partition"),
                                    Values.format(limit)),
                    limit,
                    " Until then, hold its scans to a limit with the guard's max-partitions.");
        }
    }

    /** The sizes are of the sampled partitions that have data. */
    void checkSizes(List<Long> sizes) {
        if (partitionSummary.partitions() < MANY || sizes.size() < ENOUGH_TO_TELL) {
            return;
        }
        long median = sizes.stream().sorted().toList().get(sizes.size() / 2);
        if (median < TINY_PARTITION) {
            add(
                    FindingKind.TINY_PARTITIONS,
                    "Of its %s, those with data hold a median of %s%s. Planning then costs more than pruning saves."
                            .formatted(
                                    FindingCounter.counted(partitionSummary.partitions(), "partition"),
                                    FileCheck.size(median),
                                    partitionSummary.amongTheSample()),
                    Math.min(limit, Math.max(MANY - 1, partitionSummary.partitions() * median / WORTHWHILE_PARTITION)),
                    "");
        }
    }

    private void add(FindingKind fault, String summary, long target, String meanwhile) {
        String rewrite = "Rewrite it into a table with a coarser layout, and keep the old keys as columns.";
        PartitionIndex partitionIndex = partitionSummary.partitionIndex();
        if (partitionIndex == null) {
            notes.add(fault, summary, rewrite + meanwhile);
            return;
        }
        CoarserLayouts layouts = CoarserLayouts.of(partitionIndex, now);
        String choice = layouts.finestWithin(target)
                .map(layout -> " The layout \"%s\" gives %s."
                        .formatted(layout.description(), FindingCounter.counted(layout.partitions(), "partition")))
                .orElse(" No single step is enough: drop several keys, or bucket by the one with the most values.");
        notes.add(fault, summary, layouts, rewrite + choice + meanwhile);
    }
}
