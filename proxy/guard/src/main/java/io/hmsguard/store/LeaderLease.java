package io.hmsguard.store;

/** The store as the one elected guard has it. Once its term is over, whether it knows or not, it can write no more. */
public interface LeaderLease extends Store {
    /** Ask every second or so: the database ends a term that it hears nothing of. */
    boolean lasts();
}
