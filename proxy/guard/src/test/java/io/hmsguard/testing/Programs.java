package io.hmsguard.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** Programs that some tests need beside a JDK. Without one they are skipped with a notice, but never in CI. */
public final class Programs {
    private Programs() {}

    public static Path onPath(String name) {
        return required(
                name,
                Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                        .map(folder -> Path.of(folder, name))
                        .filter(Files::isExecutable)
                        .findFirst());
    }

    public static Path required(String name, Optional<Path> found) {
        if (found.isPresent()) {
            return found.get();
        }
        if (Boolean.getBoolean("no.skipped.tests")) {
            throw new AssertionError(name + " is not installed, and this run may skip nothing");
        }
        String notice = "NOTICE: skipping the tests that need " + name + ", which is not installed";
        System.err.println(notice);
        return abort(notice);
    }
}
