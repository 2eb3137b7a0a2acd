package io.hmsguard.relay;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Transport;

/** The client connection that a {@link CallFilter} serves. */
public interface Connection {
    /** Returns an id that is unique within this process. */
    long id();

    Caller caller();

    /** Returns the user and the session settings. The metastore treats connections with equal keys alike. */
    String sessionKey();

    /** Returns this caller's own connection to the metastore. */
    Transport metastore();

    /** Returns whether the client has closed its connection, without blocking. */
    boolean clientHasLeft();
}
