package io.hmsguard.metastore;

import com.google.common.base.Suppliers;
import io.hmsguard.wire.Message;
import java.util.function.Supplier;

/** A call that lists one table's partitions, or their names, values or statistics. */
public final class ListingCall extends Call {
    private final HiveMethod.ListsPartitions lists;
    private final Supplier<Selection> selection = Suppliers.memoize(this::readSelection);

    ListingCall(HiveMethod method, HiveMethod.ListsPartitions lists, Message message) {
        super(method, message);
        this.lists = lists;
    }

    private Selection readSelection() {
        return new Selection(
                table().orElseThrow(),
                lists.selector().apply(fields()),
                lists.max().applyAsLong(fields()));
    }

    public Selection selection() {
        return selection.get();
    }

    public Selector selector() {
        return selection().selector();
    }

    public TableName tableName() {
        return selection().table().name();
    }

    public ListingUnit unit() {
        return lists.unit();
    }

    public ReplyShape replyShape() {
        return lists.reply();
    }
}
