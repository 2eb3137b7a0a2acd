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

/** Orders the metastores for a new connection. One that has failed is still tried last, since it may be back. */
final class UpstreamAddresses {
    private final List<HostAndPort> all;
    private final Set<HostAndPort> failed = ConcurrentHashMap.newKeySet();
    private final Multiset<HostAndPort> failedChecks = ConcurrentHashMultiset.create();
    private final AtomicInteger turn = new AtomicInteger();

    UpstreamAddresses(List<HostAndPort> all) {
        this.all = all.stream().distinct().toList();
    }

    List<HostAndPort> all() {
        return all;
    }

    /** The healthy metastores take turns at being first. */
    List<HostAndPort> nextOrder() {
        List<HostAndPort> order = new ArrayList<>();
        List<HostAndPort> last = new ArrayList<>();
        for (HostAndPort metastore : all) {
            (failed.contains(metastore) ? last : order).add(metastore);
        }
        Collections.rotate(order, -turn.getAndIncrement());
        order.addAll(last);
        return order;
    }

    boolean anyIsHealthy() {
        return failed.size() < all.size();
    }

    void failedCheck(HostAndPort metastore) {
        markFailed(metastore);
        failedChecks.add(metastore);
    }

    /** Returns how many health checks the metastore has failed since the guard started. */
    int failedChecks(HostAndPort metastore) {
        return failedChecks.count(metastore);
    }

    /** Notes that the metastore has failed a health check, a connect or a call. */
    void markFailed(HostAndPort metastore) {
        failed.add(metastore);
    }

    /** Notes that the metastore has passed a health check. */
    void markHealthy(HostAndPort metastore) {
        failed.remove(metastore);
    }
}
