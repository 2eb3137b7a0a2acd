package io.hmsguard.metastore;

import io.hmsguard.wire.Header;
import io.hmsguard.wire.Struct;

/** One call that lists partitions. The fields are its arguments, or its request struct if it has one. */
public record Listing(ListingMethod method, Header header, Struct fields, Selection selection) {
    public TableName table() {
        return selection.table().name();
    }

    public Selector selector() {
        return selection.selector();
    }
}
