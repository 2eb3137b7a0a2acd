package io.hmsguard.relay;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.Transport;
import io.hmsguard.scheduler.CallTerms;
import java.io.IOException;
import java.time.Duration;

/** The client connection that a {@link CallFilter} serves. */
public interface Connection {
    /** Returns an id that is unique within this process. */
    long id();

    Caller caller();

    /** Returns the user and the session settings. The metastore treats connections with equal keys alike. */
    String sessionKey();

    /** Returns this caller's own connection to the metastore, for small calls. Each waits its turn like the client's. */
    default Transport metastore() {
        return metastore(Cost.NONE);
    }

    Transport metastore(Cost ofEachCall);

    /** Sets how the call in progress may wait for the metastore. */
    void setTerms(CallTerms terms);

    /** Returns whether a call of this cost would start at once. */
    boolean hasRoomFor(Cost cost) throws IOException;

    /** Returns how long this connection's calls have waited for their turn, in all. */
    Duration waited();

    /** Returns the size of the last reply that was read from the metastore. */
    long lastReplyBytes();

    /** Closes the connection once the call in progress has been answered. */
    void closeAfterCall();

    /** Returns whether the client has closed its connection, without blocking. */
    boolean clientHasLeft();
}
