package io.hmsguard.metastore;

import com.google.common.base.Suppliers;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.Struct;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.thrift.protocol.TMessageType;
import org.jspecify.annotations.Nullable;

/** A client's request: its original bytes, and what they mean. It is parsed at most once, and only as far as asked. */
public sealed class Call permits ListingCall, WriteCall {
    private final HiveMethod method;
    private final Message message;
    private final Supplier<Struct> fields = Suppliers.memoize(this::readFields);
    private final Supplier<Optional<TableRef>> table = Suppliers.memoize(this::readTable);

    private @Nullable UnreadRequest unread;
    private @Nullable PartitionLoad partitionLoad;
    private Cost cost = Cost.NONE;

    /** A request that is too large to read into memory for no reason. */
    public interface UnreadRequest {
        long size();

        void writeTo(Sink metastore) throws IOException;
    }

    Call(HiveMethod method, Message message) {
        this.method = method;
        this.message = message;
    }

    /** A listing that names no table is a plain call, to which the metastore gives its own error. */
    public static Call of(Message message) {
        HiveMethod method = HiveMethods.named(message.header().method());
        if (method.role() instanceof HiveMethod.Writes writes) {
            return new WriteCall(method, writes, message);
        } else if (method.role() instanceof HiveMethod.ListsPartitions lists) {
            ListingCall listing = new ListingCall(method, lists, message);
            if (listing.table().isPresent()) {
                return listing;
            }
        }
        return new Call(method, message);
    }

    /** Returns a call whose arguments look empty, because no filter wants them. */
    public static Call unread(Header header, UnreadRequest request) {
        Call call = new Call(HiveMethods.named(header.method()), Message.of(header, Struct.EMPTY));
        call.unread = request;
        return call;
    }

    public long size() {
        return unread == null ? message.bytes().remaining() : unread.size();
    }

    public void writeTo(Sink metastore) throws IOException {
        if (unread == null) {
            metastore.write(message.bytes());
        } else {
            unread.writeTo(metastore);
        }
    }

    public Optional<PartitionLoad> partitionLoad() {
        return Optional.ofNullable(partitionLoad);
    }

    public void setPartitionLoad(PartitionLoad load) {
        partitionLoad = load;
    }

    public Cost cost() {
        return cost;
    }

    public void setCost(Cost estimate) {
        cost = estimate;
    }

    public HiveMethod method() {
        return method;
    }

    public Message message() {
        return message;
    }

    public Header header() {
        return message.header();
    }

    public Struct arguments() {
        return message.body();
    }

    /** Returns the struct that names the table, which is either the arguments or a request inside them. */
    public Struct fields() {
        return fields.get();
    }

    /** Returns the table that the call names. For a rename, that is the old name. */
    public Optional<TableRef> table() {
        return table.get();
    }

    private Struct readFields() {
        TableLocator locator = method.table();
        return locator == null ? arguments() : locator.structIn(arguments());
    }

    private Optional<TableRef> readTable() {
        return Optional.ofNullable(method.table())
                .flatMap(locator -> locator.fields().read(fields()));
    }

    /** Returns the call with edited arguments, or this call if the edit returns its input. */
    public Call edit(UnaryOperator<Struct> change) {
        Message edited = message.edit(change);
        return edited == message ? this : of(edited);
    }

    /** Returns a successful reply with this body, in which field 0 is the method's return value. */
    public Reply answer(Struct body) {
        return new Reply.Held(Message.of(header().withType(TMessageType.REPLY), body));
    }

    /** Returns an error that the method's clients show to their user, and never take for an empty result. */
    public Reply refuse(String text) {
        return new Reply.Refused(Reply.Refused.encode(header(), method.errorField(), text));
    }
}
