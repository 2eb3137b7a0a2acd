package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Child;
import io.hmsguard.sandbox.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** HAProxy in TCP mode, on its default tuning. */
record Haproxy(Child child, int port) implements AutoCloseable {
    static Haproxy start(Path folder, int serverPort) throws IOException {
        int port = Loopback.freePort();
        Path settings = Files.writeString(folder.resolve("haproxy.cfg"), """
                global
                  maxconn 256
                listen relay
                  mode tcp
                  timeout connect 5s
                  timeout client 10m
                  timeout server 10m
                  bind 127.0.0.1:%d
                  server replay 127.0.0.1:%d
                """.formatted(port, serverPort));
        Path debian = Path.of("/usr/sbin/haproxy"); // not on an ordinary user's PATH
        ProcessBuilder command = new ProcessBuilder(
                Files.exists(debian) ? debian.toString() : "haproxy", "-db", "-f", settings.toString());
        return new Haproxy(Child.start(command, folder.resolve("haproxy.log")).awaitPort(port), port);
    }

    @Override
    public void close() {
        child.close();
    }
}
