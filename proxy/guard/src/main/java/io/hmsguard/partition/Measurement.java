package io.hmsguard.partition;

import io.hmsguard.metastore.Count;
import org.jspecify.annotations.Nullable;

/**
 * What the guard has found out about one listing's size.
 *
 * @param size the call's own size
 * @param query for a batch of names, the size of the query that it is part of; else null
 * @param retry whether it repeats a batch that was refused
 * @param detail why the size is unknown, if it is
 */
record Measurement(
        Decision.Basis basis, Count size, @Nullable Count query, boolean retry, String detail) {
    static Measurement counted(Count size) {
        return new Measurement(Decision.Basis.COUNTED, size, null, false, "");
    }

    static Measurement addedUp(Count size, Count query, boolean retry) {
        return new Measurement(Decision.Basis.ADDED_UP, size, query, retry, "");
    }

    Measurement withDetail(String other) {
        return new Measurement(basis, size, query, retry, other);
    }

    /** Returns the size that the limit applies to. */
    Count sizeToLimit() {
        return query != null ? query : size;
    }
}
