package io.hmsguard.policy;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.ConfigProblem;
import io.hmsguard.warehouse.Location;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
    public record LoadedPolicy(
            Policy policy, @Nullable ConfigFile source, Instant loadedAt, List<ConfigProblem> problems) {
        LoadedPolicy withPolicy(Policy other) {
            return new LoadedPolicy(other, source, loadedAt, problems);
        }
    }

    /** How a reload ended. */
    public enum Reload {
        APPLIED,
        REJECTED
    }

    /** The file's text at one poll, or the reasons why it could not be read. */
    private record FileSnapshot(@Nullable ConfigFile file, List<ConfigProblem> problems) {}

    private final @Nullable Path path;
    private final PolicyReader reader;
    private final Consumer<Location> fileSystemCheck;
    private final InstantSource clock;
    private final Consumer<Reload> listener;
    private volatile LoadedPolicy status;
    private FileSnapshot handled;
    private FileSnapshot lastSeen;

    /** With no path, the built-in policy stays in force. The check is passed to the reader. */
    public LivePolicy(
            @Nullable Path path,
            PolicyReader reader,
            Consumer<Location> fileSystemCheck,
            InstantSource clock,
            Consumer<Reload> listener)
            throws ConfigException {
        this.fileSystemCheck = fileSystemCheck;
        this.path = path;
        this.reader = reader;
        this.clock = clock;
        this.listener = listener;
        ConfigFile file = path == null ? null : ConfigFile.read(path);
        this.status = new LoadedPolicy(
                reader.read(file == null ? PolicyReader.NO_FILE : file, fileSystemCheck, clock.instant()),
                file,
                clock.instant(),
                List.of());
        this.handled = new FileSnapshot(file, List.of());
        this.lastSeen = handled;
    }

    public Policy current() {
        return status.policy;
    }

    /** Returns a view of one section that follows reloads. */
    public <T extends FeaturePolicy> Supplier<T> section(Class<T> type) {
        return () -> current().section(type);
    }

    public LoadedPolicy status() {
        return status;
    }

    public synchronized void poll() {
        if (path != null) {
            FileSnapshot now = readFile(path);
            if (now.equals(lastSeen) && !now.equals(handled)) {
                apply(now);
            }
            lastSeen = now;
            dropExpiredRules();
        }
    }

    /** Reads the last good text again, so rules expire even while the file is broken. */
    private void dropExpiredRules() {
        LoadedPolicy before = status;
        Instant now = clock.instant();
        if (before.source == null || !before.policy.isOutdatedAt(now)) {
            return;
        }
        try {
            Policy policy = reader.read(before.source, folder -> {}, now);
            status = before.withPolicy(policy);
            policy.expired().stream()
                    .filter(expiry -> !before.policy.expired().contains(expiry))
                    .forEach(expiry -> LOG.info("The rule \"{}\" has expired", expiry.rule()));
        } catch (ConfigException e) {
            throw new IllegalStateException("a policy that was valid is not", e);
        }
    }

    /** Reloads without waiting for a second poll, because SIGHUP means that the file is complete. */
    public synchronized void reloadNow() {
        if (path != null) {
            lastSeen = readFile(path);
            apply(lastSeen);
        }
    }

    /** Returns the text that the status's problems are about, if the file could be read. */
    public synchronized Optional<ConfigFile> rejectedFile() {
        return status.problems.isEmpty() ? Optional.empty() : Optional.ofNullable(handled.file);
    }

    private static FileSnapshot readFile(Path path) {
        try {
            return new FileSnapshot(ConfigFile.read(path), List.of());
        } catch (ConfigException e) {
            return new FileSnapshot(null, e.problems());
        }
    }

    private void apply(FileSnapshot snapshot) {
        handled = snapshot;
        try {
            if (snapshot.file == null) {
                throw new ConfigException(snapshot.problems);
            }
            status = new LoadedPolicy(
                    reader.read(snapshot.file, fileSystemCheck, clock.instant()),
                    snapshot.file,
                    clock.instant(),
                    List.of());
            LOG.info("Reloaded the policy from {}", path);
            listener.accept(Reload.APPLIED);
        } catch (ConfigException e) {
            status = new LoadedPolicy(status.policy, status.source, status.loadedAt, e.problems());
            LOG.warn("The policy file is broken, so the last good policy stays in force");
            e.problems().forEach(problem -> LOG.warn("{}", problem));
            listener.accept(Reload.REJECTED);
        }
    }
}
