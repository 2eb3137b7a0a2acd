package io.hmsguard.sandbox;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary folder that is deleted on close, or else when this JVM ends. */
public record Scratch(Path path) implements Closeable {
    public static Scratch create(String purpose) throws IOException {
        Scratch scratch = new Scratch(Files.createTempDirectory("hms-guard-" + purpose + "-"));
        Leftovers.add(scratch);
        return scratch;
    }

    @Override
    public synchronized void close() throws IOException {
        if (Files.exists(path)) {
            try (Stream<Path> files = Files.walk(path)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(file);
                }
            }
        }
        Leftovers.remove(this);
    }
}
