package io.hmsguard.metastore;

import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.util.Set;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;

/** How a call ended. */
public enum Outcome {
    SUCCESS,
    /** The reply is an error that the method declares, such as "no such object". */
    DECLARED_ERROR,
    /** The reply is a {@code TApplicationException}, such as "unknown method". */
    APPLICATION_ERROR,
    /** No reply came. A write may or may not have happened. */
    UNKNOWN;

    static Outcome of(Message reply) {
        if (reply.header().type() != TMessageType.REPLY) {
            return APPLICATION_ERROR;
        }
        return reply.body().hasOnly(Set.of(0)) ? SUCCESS : DECLARED_ERROR;
    }

    /** Reads the outcome from the start of a reply's body, without moving the reader. */
    public static Outcome of(Header reply, WireReader body) throws IOException {
        if (reply.type() != TMessageType.REPLY) {
            return APPLICATION_ERROR;
        }
        boolean resultField = body.peek(0) == TType.STOP || (body.peek(1) == 0 && body.peek(2) == 0);
        return resultField ? SUCCESS : DECLARED_ERROR;
    }
}
