package io.hmsguard.relay;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.net.HostAndPort;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Which metastore a new connection tries first. One in doubt is still tried last, since it may be back. */
final class UpstreamAddresses {
    private final List<HostAndPort> all;
    private final Set<HostAndPort> doubted = ConcurrentHashMap.newKeySet();
    private final Multiset<HostAndPort> failedChecks = ConcurrentHashMultiset.create();
    private final AtomicInteger turn = new AtomicInteger();

    UpstreamAddresses(List<HostAndPort> all) {
        this.all = all.stream().distinct().toList();
    }

    List<HostAndPort> all() {
        return all;
    }

    /** The trusted ones take turns at being first. */
    List<HostAndPort> nextOrder() {
        List<HostAndPort> order = new ArrayList<>();
        List<HostAndPort> last = new ArrayList<>();
        for (HostAndPort metastore : all) {
            (doubted.contains(metastore) ? last : order).add(metastore);
        }
        Collections.rotate(order, -turn.getAndIncrement());
        order.addAll(last);
        return order;
    }

    boolean anyIsTrusted() {
        return doubted.size() < all.size();
    }

    void failedCheck(HostAndPort metastore) {
        doubt(metastore);
        failedChecks.add(metastore);
    }

    /** How many it has failed since the guard started. */
    int failedChecks(HostAndPort metastore) {
        return failedChecks.count(metastore);
    }

    /** It has failed a health check, a connect or a call. */
    void doubt(HostAndPort metastore) {
        doubted.add(metastore);
    }

    /** It has passed a health check. */
    void trust(HostAndPort metastore) {
        doubted.remove(metastore);
    }
}
