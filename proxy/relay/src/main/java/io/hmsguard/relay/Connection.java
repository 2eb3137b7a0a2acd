package io.hmsguard.relay;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Transport;

/** What an interceptor can know and do about the connection that it serves. */
public interface Connection {
    /** Unique within this process. */
    long id();

    Caller caller();

    /** Equal for two connections only if the metastore treats them alike: same user, same session settings. */
    String viewpoint();

    /** This caller's own connection to the metastore. */
    Transport metastore();

    /** Whether the client has closed its connection. Does not block. */
    boolean clientHasLeft();
}
