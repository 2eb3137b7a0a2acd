package io.hmsguard.scheduler;

import java.io.IOException;

/** A call has waited for as long as it may. It was never sent. */
public final class BusyException extends IOException {
    private final WaitReason reason;

    BusyException(WaitReason reason) {
        super("the metastore is busy");
        this.reason = reason;
    }

    public WaitReason reason() {
        return reason;
    }
}
