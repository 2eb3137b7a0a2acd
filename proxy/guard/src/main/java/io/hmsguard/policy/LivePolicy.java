package io.hmsguard.policy;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.ConfigProblem;
import io.hmsguard.warehouse.Location;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The policy in force, which follows its file. A reload is all or nothing.
 *
 * <p>It compares the file's text, not its times, so it sees editors that rename, copies that keep times, and swapped
 * links. A new text is used only when two polls in a row have read it, since the first half of a file that is still
 * being written can be a valid policy.
 */
public final class LivePolicy {
    private static final Logger LOG = LoggerFactory.getLogger(LivePolicy.class);

    /**
     * The policy in force, and its source.
     *
     * @param problems what is wrong with the file as it is now; empty if that is the policy in force
     */
    public record Status(Policy policy, @Nullable ConfigFile source, Instant loadedAt, List<ConfigProblem> problems) {}

    /** How a reload ended. */
    public enum Reload {
        APPLIED,
        REJECTED
    }

    /** What one look at the file found. */
    private record Reading(@Nullable ConfigFile file, List<ConfigProblem> problems) {}

    private final @Nullable Path path;
    private final Consumer<Location> rootCheck;
    private final InstantSource clock;
    private final Consumer<Reload> listener;
    private volatile Status status;
    private Reading handled;
    private Reading lastSeen;

    /** With no path, the built-in policy stays in force. The check is that of {@link PolicyReader}. */
    public LivePolicy(@Nullable Path path, Consumer<Location> rootCheck, InstantSource clock, Consumer<Reload> listener)
            throws ConfigException {
        this.rootCheck = rootCheck;
        this.path = path;
        this.clock = clock;
        this.listener = listener;
        ConfigFile file = path == null ? null : ConfigFile.read(path);
        this.status = new Status(
                file == null ? Policy.BUILT_IN : PolicyReader.read(file, rootCheck), file, clock.instant(), List.of());
        this.handled = new Reading(file, List.of());
        this.lastSeen = handled;
    }

    public Policy current() {
        return status.policy;
    }

    public Status status() {
        return status;
    }

    public synchronized void poll() {
        if (path != null) {
            Reading now = look(path);
            if (now.equals(lastSeen) && !now.equals(handled)) {
                apply(now);
            }
            lastSeen = now;
        }
    }

    /** For a signal, by which someone says that the file is complete. */
    public synchronized void reloadNow() {
        if (path != null) {
            lastSeen = look(path);
            apply(lastSeen);
        }
    }

    private static Reading look(Path path) {
        try {
            return new Reading(ConfigFile.read(path), List.of());
        } catch (ConfigException e) {
            return new Reading(null, e.problems());
        }
    }

    private void apply(Reading reading) {
        handled = reading;
        try {
            if (reading.file == null) {
                throw new ConfigException(reading.problems);
            }
            status = new Status(PolicyReader.read(reading.file, rootCheck), reading.file, clock.instant(), List.of());
            LOG.info("Reloaded the policy from {}", path);
            listener.accept(Reload.APPLIED);
        } catch (ConfigException e) {
            status = new Status(status.policy, status.source, status.loadedAt, e.problems());
            LOG.warn("The policy file is broken, so the last good policy stays in force");
            e.problems().forEach(problem -> LOG.warn("{}", problem));
            listener.accept(Reload.REJECTED);
        }
    }
}
