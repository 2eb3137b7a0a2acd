package io.hmsguard.sandbox;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** HAProxy in TCP mode, on its default tuning. */
public record Haproxy(Child child, int port) implements AutoCloseable {
    /** Debian's is not on an ordinary user's PATH. */
    public static Optional<Path> findProgram() {
        return Stream.concat(
                        Stream.of("/usr/sbin"),
                        Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1)))
                .map(folder -> Path.of(folder, "haproxy"))
                .filter(Files::isExecutable)
                .findFirst();
    }

    public static Haproxy start(Path folder, int serverPort, String serverOptions) throws IOException {
        int port = Loopback.freePort();
        Path settings =
                Files.writeString(folder.resolve("haproxy.cfg"), """
                global
                  maxconn 256
                listen relay
                  mode tcp
                  timeout connect 5s
                  timeout client 10m
                  timeout server 10m
                  bind 127.0.0.1:%d
                  server only 127.0.0.1:%d %s
                """.formatted(port, serverPort, serverOptions));
        Path program = findProgram().orElseThrow(() -> new IOException("HAProxy is not installed"));
        ProcessBuilder command = new ProcessBuilder(program.toString(), "-db", "-f", settings.toString());
        return new Haproxy(Child.start(command, folder.resolve("haproxy.log")).awaitPort(port), port);
    }

    @Override
    public void close() {
        child.close();
    }
}
