package io.hmsguard.split;

import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.util.Optional;
import java.util.function.Function;
import org.apache.thrift.protocol.TType;

/** The by-name call that returns, for any names, the same partition objects as a given listing. */
record BatchRequest(String method, ReplyShape reply, Function<Value, Struct> arguments) {
    private static final int NAMES = 3;

    static BatchRequest plain(TableRef table) {
        return new BatchRequest(
                "get_partitions_by_names",
                ReplyShape.LIST,
                names -> table.asArguments().with(NAMES, names));
    }

    /** Takes a {@code GetPartitionsByNamesRequest}. */
    static BatchRequest like(Struct request) {
        Struct unnamed = request.without(NAMES);
        return new BatchRequest(
                "get_partitions_by_names_req",
                ReplyShape.WRAPPED_LIST,
                names -> MetastoreClient.asOnlyArgument(unnamed.with(NAMES, names)));
    }

    /** Copies the options that skip columns, and include or exclude parameters, from three consecutive fields. */
    static BatchRequest trimmed(TableRef table, Struct options, int first) {
        Struct request = table.asArguments();
        for (int i = 0; i < 3; i++) {
            Optional<Value> value = options.field(first + i, i == 0 ? TType.BOOL : TType.STRING);
            request = value.isPresent() ? request.with(11 + i, value.get()) : request;
        }
        return like(request);
    }
}
