package io.hmsguard.store;

import io.hmsguard.config.ConfigException;
import io.hmsguard.settings.Settings;
import java.nio.file.Path;
import java.util.Optional;

/** The guard's state. It opens on first use, and tries again after a failure, so a guard starts and serves without it. */
public abstract sealed class StateStore implements Store, AutoCloseable permits SqliteStore, PostgresStore {
    /** For the guard, which creates and upgrades it. */
    public static StateStore forGuard(Settings settings) throws ConfigException {
        return settings.database() == null
                ? forGuard(settings.stateDir())
                : new PostgresStore(settings.database(), true);
    }

    public static StateStore forGuard(Path folder) {
        return new SqliteStore(folder, true);
    }

    /** For commands that read what a guard has recorded, also while it runs. */
    public static StateStore forReading(Settings settings) throws ConfigException {
        return settings.database() == null
                ? forReading(settings.stateDir())
                : new PostgresStore(settings.database(), false);
    }

    public static StateStore forReading(Path folder) {
        return new SqliteStore(folder, false);
    }

    /** False if it is known that no guard has made it. */
    public abstract boolean exists();

    /** Whether other guards may be changing it too. */
    public abstract boolean isShared();

    /** Fails if it is not for sharing, and another guard has it. */
    public abstract void demandAccess() throws StoreException;

    /** Fails if it is away. From then on every use fails at once, until this has found it again. */
    public abstract void check() throws StoreException;

    /** Elects this guard, unless another's term lasts. Call it only while this guard has none. */
    public abstract Optional<LeaderLease> elect() throws StoreException;

    @Override
    public abstract void close();
}
