package io.hmsguard.metastore;

import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;

/** From Hive 3, a transaction asks for a write id for each table that it writes. Its commit names no table. */
public final class TransactionCalls {
    private static final String ALLOCATE = "allocate_table_write_ids";
    private static final String COMMIT = "commit_txn";
    private static final int LIST_HEADER_BYTES = 5;

    /** A transaction's intent to write to a table. */
    public record TableWrite(long transaction, TableName table) {}

    private TransactionCalls() {}

    public static boolean isKnown(String method) {
        return method.equals(ALLOCATE) || method.equals(COMMIT);
    }

    public static List<TableWrite> begunBy(Message call) {
        return requestOf(call, ALLOCATE).stream()
                .flatMap(request -> TableFields.ARGUMENTS.read(request).stream()
                        .flatMap(table -> request.list(3).stream()
                                .flatMap(TransactionCalls::ids)
                                .map(transaction -> new TableWrite(transaction, table.name()))))
                .toList();
    }

    public static Optional<Long> committedBy(Message call) {
        return requestOf(call, COMMIT)
                .flatMap(
                        request -> request.number(1, TType.I64).stream().boxed().findFirst());
    }

    private static Stream<Long> ids(Elements list) {
        ByteBuffer bytes = list.bytes();
        return bytes.get(0) == TType.I64
                ? IntStream.range(0, list.size()).mapToObj(i -> bytes.getLong(LIST_HEADER_BYTES + i * Long.BYTES))
                : Stream.empty();
    }

    private static Optional<Struct> requestOf(Message call, String method) {
        return call.header().method().equals(method) ? Optional.of(call.body().struct(1)) : Optional.empty();
    }
}
