package io.hmsguard.metastore;

import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.time.Duration;

/**
 * A caller's connection to the metastore. After a failed call it is replaced, so no late reply is ever taken for the
 * answer to another call.
 */
public interface Transport {
    /** Reads a reply's whole body. */
    interface ReplyReader<T> {
        T read(Header reply, WireReader body) throws IOException;
    }

    /**
     * Sends the call once.
     *
     * @throws ConnectionException if no whole reply comes
     */
    <T> T call(Message request, ReplyReader<T> reader) throws IOException;

    /** Sends the call once, with a limit on the time until the reply's last byte. */
    <T> T call(Message request, Duration timeout, ReplyReader<T> reader) throws IOException;
}
