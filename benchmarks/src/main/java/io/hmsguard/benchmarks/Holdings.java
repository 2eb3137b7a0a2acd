package io.hmsguard.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.sandbox.GuardProcess;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What a guard's process holds, after a full collection. Linux only. */
record Holdings(long threads, long descriptors, double heapMegabytes) {
    static Holdings of(GuardProcess guard) throws IOException, InterruptedException {
        String pid = Long.toString(guard.child().process().pid());
        int status = new ProcessBuilder(System.getProperty("java.home") + "/bin/jcmd", pid, "GC.run")
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start()
                .waitFor();
        if (status != 0) {
            throw new IOException("jcmd could not collect the guard's garbage");
        }
        try (Stream<Path> open = Files.list(Path.of("/proc", pid, "fd"))) {
            return new Holdings(
                    (long) metric(guard, "jvm_threads"), open.count(), metric(guard, "jvm_heap_used_bytes") / 1e6);
        }
    }

    static double metric(GuardProcess guard, String name) throws IOException {
        try (InputStream page =
                URI.create(guard.adminUrl() + "/metrics").toURL().openStream()) {
            return new String(page.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("hms_guard_" + name + " "))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(' '))))
                    .findFirst()
                    .orElseThrow();
        }
    }
}
