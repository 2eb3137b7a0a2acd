package io.hmsguard.load;

import com.google.common.base.Ticker;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Counts each user's calls and connections under each rule, from all its addresses together. */
final class UserLimits {
    /** A user who has been quiet may make this long's worth of calls at once. */
    private static final long BURST_NANOS = Duration.ofSeconds(1).toNanos();

    record RuleUser(String rule, String user) {}

    private final Ticker ticker;
    private final Multiset<RuleUser> connections = HashMultiset.create();

    /** For each user, the time by which its calls so far are within its rate. */
    private final Map<RuleUser, Long> paidUntil = new HashMap<>();

    UserLimits(Ticker ticker) {
        this.ticker = ticker;
    }

    /** Returns how many nanoseconds the call must wait. A call that would wait longer than allowed is not counted. */
    synchronized long admitCall(RuleUser user, long callsPerSecond, long longestWait) {
        long now = ticker.read();
        long until = now + Math.max(0, paidUntil.getOrDefault(user, now) - now) + BURST_NANOS / callsPerSecond;
        long wait = Math.max(0, until - now - BURST_NANOS);
        if (wait <= longestWait) {
            paidUntil.put(user, until);
        }
        return wait;
    }

    synchronized boolean tryConnect(RuleUser user, long most) {
        return connections.count(user) < most && connections.add(user);
    }

    synchronized void disconnect(RuleUser user) {
        connections.remove(user);
    }

    synchronized void forgetQuietUsers() {
        long now = ticker.read();
        paidUntil.values().removeIf(until -> until - now < 0);
    }
}
