package io.hmsguard.store;

/** The store as the elected watcher uses it. Its writes fail once the lease is lost, even before the guard notices. */
public interface LeaderLease extends Store {
    /** Returns whether the lease still holds. It must be called about every second, or PostgreSQL ends the idle session. */
    boolean lasts();
}
