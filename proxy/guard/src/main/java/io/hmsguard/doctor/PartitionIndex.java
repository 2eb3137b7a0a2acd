package io.hmsguard.doctor;

import com.carrotsearch.hppc.BitMixer;
import com.carrotsearch.hppc.LongArrayList;
import io.hmsguard.warehouse.Layout;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** All of a table's partitions, in a few dozen bytes each. They are told apart by 64-bit hashes. */
final class PartitionIndex {
    /** A row costs its hash twice, and a dictionary entry if a key never repeats. */
    private static final int BYTES_PER_ROW = 44;

    private final Layout layout;
    private final List<KeyColumn> keys;
    private final LongArrayList rowHashes;
    private boolean sorted;

    PartitionIndex(Layout layout, int expectedRows) {
        this.layout = layout;
        this.rowHashes = new LongArrayList(expectedRows);
        this.keys = layout.keys().stream()
                .map(key -> new KeyColumn(key.name(), expectedRows))
                .toList();
    }

    static long heapNeeded(long rows, int keys) {
        return rows * (BYTES_PER_ROW + (long) Integer.BYTES * keys);
    }

    void add(List<String> values) {
        for (int i = 0; i < keys.size(); i++) {
            keys.get(i).add(values.get(i));
        }
        rowHashes.add(hashOf(values));
        sorted = false;
    }

    int size() {
        return rowHashes.size();
    }

    List<KeyColumn> keys() {
        return keys;
    }

    /** Returns whether the partition exists, however its numbers are padded. */
    boolean has(List<String> values) {
        if (!sorted) {
            Arrays.sort(rowHashes.buffer, 0, size());
            sorted = true;
        }
        return Arrays.binarySearch(rowHashes.buffer, 0, size(), hashOf(values)) >= 0;
    }

    private long hashOf(List<String> values) {
        long hash = 0;
        for (String value : layout.canonical(values)) {
            hash = combine(hash, KeyColumn.hash(value));
        }
        return hash;
    }

    static long hashOf(List<KeyColumn> keys, int row) {
        long hash = 0;
        for (KeyColumn key : keys) {
            hash = combine(hash, key.code(row));
        }
        return hash;
    }

    static long combine(long hash, long next) {
        return BitMixer.mix64(BitMixer.mix64(hash + 1) + next);
    }

    long countDistinct(IntToLongFunction hashOfRow) {
        long[] hashes = new long[size()];
        Arrays.setAll(hashes, hashOfRow);
        Arrays.sort(hashes);
        return IntStream.range(0, hashes.length)
                .filter(i -> i == 0 || hashes[i] != hashes[i - 1])
                .count();
    }
}
