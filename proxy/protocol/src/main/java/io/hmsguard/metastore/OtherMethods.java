package io.hmsguard.metastore;

import java.util.Set;

/** What the relay must know of methods that no feature touches. */
public final class OtherMethods {
    /** The metastore never answers these, whatever message type the client gives them. */
    public static final Set<String> ONE_WAY = Set.of("shutdown", "reinitialize");

    private OtherMethods() {}
}
