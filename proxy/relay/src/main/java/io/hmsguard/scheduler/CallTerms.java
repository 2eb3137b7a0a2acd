package io.hmsguard.scheduler;

import java.time.Duration;

/**
 * How the policy lets one client call wait, with the probes and batches that are made for it.
 *
 * @param weight its caller's share of a busy metastore, against others' weights
 * @param observed whether it starts at once, although the listener hears that it would have waited
 */
public record CallTerms(int weight, boolean observed, Duration maxWait, WaitListener listener) {
    public static final CallTerms NEVER_WAIT = new CallTerms(1, true, Duration.ZERO, (reason, from, to) -> {});

    /** Hears of waits on the client's own thread. Times are readings of the ticker. */
    public interface WaitListener {
        /** For a call that only would have waited, the times are those for which it ran. */
        void waited(WaitReason reason, long from, long to);
    }
}
