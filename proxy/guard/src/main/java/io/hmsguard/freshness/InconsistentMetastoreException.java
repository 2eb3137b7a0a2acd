package io.hmsguard.freshness;

import java.io.IOException;

/** The metastore's answers cannot all be true, as happens while it has lost its database. The work waits. */
final class InconsistentMetastoreException extends IOException {
    InconsistentMetastoreException(String message) {
        super(message);
    }
}
