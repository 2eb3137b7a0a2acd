package io.hmsguard.store;

import io.hmsguard.config.ConfigException;
import io.hmsguard.settings.Settings;
import java.nio.file.Path;
import java.util.Optional;

/** The guard's state. It opens on first use, and tries again after a failure, so a guard starts and serves without it. */
public abstract sealed class StateStore implements Store, AutoCloseable permits SqliteStore, PostgresStore {
    /** Returns the store for a running guard, which creates and upgrades it. */
    public static StateStore forGuard(Settings settings) throws ConfigException {
        return settings.database() == null
                ? forGuard(settings.stateDir())
                : new PostgresStore(settings.database(), true);
    }

    public static StateStore forGuard(Path folder) {
        return new SqliteStore(folder, true);
    }

    /** Returns the store for a command that only reads, which is safe while a guard runs. */
    public static StateStore forReading(Settings settings) throws ConfigException {
        return settings.database() == null
                ? forReading(settings.stateDir())
                : new PostgresStore(settings.database(), false);
    }

    public static StateStore forReading(Path folder) {
        return new SqliteStore(folder, false);
    }

    /** Returns false if it is known that no guard has created the store. */
    public abstract boolean exists();

    /** Returns whether other guards may be changing the store too. */
    public abstract boolean isShared();

    /** Fails if the store is a state folder that another guard is using. */
    public abstract void demandAccess() throws StoreException;

    /** Fails if the store is unreachable. Every other use then fails at once, until this check succeeds again. */
    public abstract void check() throws StoreException;

    /** Makes this guard the watcher unless another holds the lease. The caller must not hold a lease already. */
    public abstract Optional<LeaderLease> elect() throws StoreException;

    @Override
    public abstract void close();
}
