package io.hmsguard.cache;

import com.google.common.hash.HashCode;
import io.hmsguard.metastore.Call;
import io.hmsguard.relay.Connection;
import io.hmsguard.wire.Value;
import java.nio.ByteBuffer;

/** A read, as far as it decides the reply: who asks, and the request's own bytes. */
record ReadKey(HashCode identity, String method, ByteBuffer arguments) {
    /** A larger request is not worth comparing. */
    static final int MAX_REQUEST_BYTES = 1 << 20;

    static ReadKey of(Call call, Connection connection) {
        return new ReadKey(
                connection.identity(),
                call.method().name(),
                call.arguments().toValue().bytes());
    }

    /** Returns a key that does not hold on to the request's larger buffer. */
    ReadKey compact() {
        return new ReadKey(identity, method, Value.join(arguments));
    }
}
