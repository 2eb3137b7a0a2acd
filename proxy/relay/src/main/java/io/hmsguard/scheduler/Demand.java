package io.hmsguard.scheduler;

import com.google.common.net.HostAndPort;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.HiveMethod;

/**
 * One call that is about to be sent to a metastore.
 *
 * @param probe whether the guard asks it for itself, to learn the size of the client's call
 */
public record Demand(
        HostAndPort metastore, Caller caller, CallTerms terms, HiveMethod method, Cost cost, boolean probe) {
    /** Methods that the catalogue lacks share one name, so that a client cannot fill the scheduler's tables. */
    String methodName() {
        return method.isKnown() ? method.name() : "";
    }
}
