package io.hmsguard.cli;

import io.hmsguard.settings.Settings;
import io.hmsguard.store.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Notes in the state folder which policy file the guard runs with, for commands that are not given its flags. */
final class PolicyLocation {
    private static final String FILE = "policy-location";

    private PolicyLocation() {}

    static void store(Settings settings) throws IOException {
        Path note = settings.stateDir().resolve(FILE);
        if (settings.policy() == null) {
            Files.deleteIfExists(note);
        } else {
            PrivateFiles.create(note);
            Files.writeString(note, settings.policy().toAbsolutePath().toString());
        }
    }

    /** Returns the policy file of the guard that last ran on this state, or else the one in the settings. */
    static Optional<Path> find(Settings settings) throws IOException {
        Path note = settings.stateDir().resolve(FILE);
        return Files.exists(note)
                ? Optional.of(Path.of(Files.readString(note)))
                : Optional.ofNullable(settings.policy());
    }
}
