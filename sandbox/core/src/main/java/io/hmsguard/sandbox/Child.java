package io.hmsguard.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.hmsguard.sandbox.child.Tether;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process that the sandbox started, with its log. It ends when closed, or else when this JVM does. */
public final class Child implements Closeable {
    private static final List<String> OPENED_PACKAGES = List.of(
            "java.lang",
            "java.lang.invoke",
            "java.net",
            "java.nio",
            "java.util",
            "java.util.concurrent.atomic",
            "java.util.regex",
            "sun.nio.ch",
            "sun.util.calendar");

    private final Process process;
    private final Path log;

    private Child(Process process, Path log) {
        this.process = process;
        this.log = log;
        Leftovers.add(this);
    }

    /** Starts a process with all its output in the log. */
    public static Child start(ProcessBuilder command, Path log) throws IOException {
        keepOffTheCloud(command);
        return new Child(
                command.redirectErrorStream(true).redirectOutput(log.toFile()).start(), log);
    }

    /** Starts a process whose standard output the caller reads. */
    static Child startPiped(ProcessBuilder command, Path log) throws IOException {
        keepOffTheCloud(command);
        return new Child(command.redirectError(log.toFile()).start(), log);
    }

    /** Takes away the developer's own AWS credentials, and the SDK's lookup of the machine's. */
    public static ProcessBuilder keepOffTheCloud(ProcessBuilder command) {
        command.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
        command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        return command;
    }

    /** The command for a JVM that works in the folder, and has it first on its class path. */
    static ProcessBuilder jvm(
            Path javaHome, String module, Path folder, List<String> options, String mainClass, String... args)
            throws IOException {
        List<String> command =
                new ArrayList<>(List.of(javaHome.resolve("bin/java").toString()));
        OPENED_PACKAGES.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        command.add("-Dlog4j.configurationFile=sandbox-log4j2.properties");
        command.add("-Djava.io.tmpdir=" + folder);
        command.addAll(options);
        Stream.of(Tether.class.getName(), Long.toString(ProcessHandle.current().pid()), mainClass)
                .forEach(command::add);
        command.addAll(List.of(args));
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().put("CLASSPATH", folder + java.io.File.pathSeparator + Checkout.classPath(module));
        return builder;
    }

    static Path thisJava() {
        return Path.of(System.getProperty("java.home"));
    }

    /** Waits until the process listens. If it does not, ends it and fails with its log. */
    public Child awaitPort(int port) throws IOException {
        try {
            await().pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(20))
                    .atMost(Duration.ofMinutes(3))
                    .failFast(() -> !process.isAlive())
                    .until(() -> Loopback.listens(port));
            return this;
        } catch (RuntimeException e) {
            close();
            throw new IOException("nothing came up on port " + port + ":\n" + log(), e);
        }
    }

    public Process process() {
        return process;
    }

    public String log() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Resident memory, as Linux reports it. */
    public long residentBytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    /** {@code kill -9}. */
    public void kill() {
        process.destroyForcibly().onExit().join();
        Leftovers.remove(this);
    }

    @Override
    public void close() {
        process.destroy();
        try {
            process.waitFor(5, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        kill();
    }
}
