package io.hmsguard.relay;

import java.io.IOException;
import java.util.List;

/** One feature's part in one client connection. Only that connection's thread calls it. */
public interface CallFilter {
    /** A feature, which makes its interceptors for each new connection. */
    interface Factory {
        List<CallFilter> open(Connection connection);
    }

    /** Asked for every call, so it must be quick. A call that no interceptor wants is streamed, unread. */
    boolean wants(String method);

    /** Must either forward the call or answer it. Throwing closes the client's connection. */
    void intercept(Exchange exchange) throws IOException;
}
