package io.hmsguard.relay;

import com.google.common.hash.HashCode;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.Transport;
import io.hmsguard.scheduler.CallTerms;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The client connection that a {@link CallFilter} serves. */
public interface Connection {
    /** Returns an id that is unique within this process. */
    long id();

    Caller caller();

    /** Returns the user and the session settings. The metastore treats connections with equal keys alike. */
    String sessionKey();

    /** Returns a value that is equal only for connections with the same user, groups and session settings. */
    HashCode identity();

    /** Returns this caller's own connection to the metastore, for small calls. Each waits its turn like the client's. */
    default Transport metastore() {
        return metastore(Cost.NONE);
    }

    Transport metastore(Cost ofEachCall);

    /** Sets how the call in progress may wait for the metastore. */
    void setTerms(CallTerms terms);

    /** Hears when a client's own call begins to wait for a seat, and when that ends, which is before it is sent. */
    interface QueueListener {
        void queued();

        void leavesQueue();
    }

    void setQueueListener(@Nullable QueueListener listener);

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
