package io.hmsguard.doctor;

import io.hmsguard.metastore.BoundedReads;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.MetastoreError;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Streams each of a table's partition names once, by calls that ask for at most a page.
 *
 * <p>No metastore can continue a listing, and a filter costs as much as the whole table on every page. But an unsorted
 * listing of the names that match a pattern is cheap. So the pager uses growing prefixes: a {@link PartitionRange}
 * whose page comes back full is cut by the next character of a key, and its parts are asked for in turn. The key's
 * distinct values say which characters to try. If even those fill a page, the characters are guessed, and the caller
 * must compare what it got with the table's count.
 */
final class PartitionNamePager {
    private final BoundedReads reads;
    private final List<Column> keys;
    private final int pageSize;
    private final Map<Integer, KeyValueSource> valuesByKey = new HashMap<>();
    private final List<String> firstPage;

    PartitionNamePager(BoundedReads reads, List<Column> keys, int pageSize) throws IOException {
        this.reads = reads;
        this.keys = keys;
        this.pageSize = pageSize;
        this.firstPage = reads.names(PartitionRange.ALL.spec(), pageSize);
    }

    /** Returns the number of names. Only a table that fills a page is counted by the metastore, anew each time. */
    long count() throws IOException {
        return firstPage.size() < pageSize ? firstPage.size() : reads.count();
    }

    void forEach(Consumer<String> action) throws IOException {
        Deque<PartitionRange> waiting = new ArrayDeque<>(take(PartitionRange.ALL, firstPage, action));
        while (!waiting.isEmpty()) {
            PartitionRange range = waiting.pop();
            take(range, reads.names(range.spec(), pageSize), action).forEach(waiting::push);
        }
    }

    /** Either passes on the page's names, or returns the ranges to ask for instead. */
    private List<PartitionRange> take(PartitionRange range, List<String> page, Consumer<String> action)
            throws IOException {
        if (page.size() >= pageSize) {
            List<String> sample =
                    page.stream().flatMap(name -> range.valueIn(name).stream()).toList();
            List<PartitionRange> parts = valuesOf(range.key()).cut(range, range.key() == keys.size() - 1, sample);
            if (!parts.isEmpty()) {
                return parts;
            }
        }
        page.stream().filter(name -> range.valueIn(name).isPresent()).forEach(action);
        return List.of();
    }

    private KeyValueSource valuesOf(int key) throws IOException {
        KeyValueSource known = valuesByKey.get(key);
        if (known == null) {
            try {
                List<String> values = reads.escapedValues(keys.get(key), pageSize);
                known = values.size() < pageSize
                        ? new KeyValueSource.Listed(values)
                        : new KeyValueSource.Guessed(values);
            } catch (MetastoreError notOffered) {
                known = new KeyValueSource.Guessed(List.of());
            }
            valuesByKey.put(key, known);
        }
        return known;
    }
}
