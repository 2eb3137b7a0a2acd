package io.hmsguard.metastore;

/**
 * The partitions that a call asks for.
 *
 * @param max the most that the metastore will return, or {@link #NO_MAX}. Zero means none on Hive 4, but all on some
 *     paths of older versions
 */
public record Selection(TableRef table, Selector selector, long max) {
    public static final long NO_MAX = Long.MAX_VALUE;

    public static Selection of(TableRef table, Selector selector) {
        return new Selection(table, selector, NO_MAX);
    }

    /** Returns the upper bound that the request alone guarantees on every Hive version. */
    public long atMost() {
        if (selector instanceof Selector.Names byName) {
            return byName.names().size();
        }
        return max == 0 ? NO_MAX : max;
    }
}
