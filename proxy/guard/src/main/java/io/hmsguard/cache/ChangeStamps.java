package io.hmsguard.cache;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Notes when each scope last changed, by a counter. A reply is stamped <em>before</em> its call is sent, and is good for
 * as long as nothing that it depends on has changed since. So a change that is noted while the call is on its way also
 * drops the reply.
 */
final class ChangeStamps {
    private static final int MAX_SCOPES = 50_000;

    /** The table is replaced as a whole, so that no reader sees it half emptied. */
    private volatile Map<CacheScope, Long> changedAt = new ConcurrentHashMap<>();

    private volatile long changes;

    long now() {
        return changes;
    }

    synchronized void changed(Collection<CacheScope> scopes) {
        long stamp = changes + 1;
        if (scopes.contains(CacheScope.EVERYTHING) || changedAt.size() > MAX_SCOPES) {
            changedAt = new ConcurrentHashMap<>(Map.of(CacheScope.EVERYTHING, stamp));
        } else {
            scopes.forEach(scope -> changedAt.put(scope, stamp));
        }
        changes = stamp;
    }

    void changedEverything() {
        changed(List.of(CacheScope.EVERYTHING));
    }

    boolean isUnchangedSince(long stamp, CacheScope scope) {
        Map<CacheScope, Long> known = changedAt;
        for (CacheScope wider = scope; wider != null; wider = wider.parent()) {
            if (known.getOrDefault(wider, 0L) > stamp) {
                return false;
            }
        }
        return true;
    }
}
