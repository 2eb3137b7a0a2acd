package io.hmsguard.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.thrift.TException;

/** A guard started as its users start it: by the launcher in the release folder. */
public final class GuardProcess implements AutoCloseable {
    private final int port = Loopback.freePort();
    private final int adminPort = Loopback.freePort();
    private final Path folder;
    private final ProcessBuilder builder;
    private volatile Child child;
    private final Duration untilFirstCall;

    private GuardProcess(
            Path launcher,
            Path folder,
            int metastorePort,
            String javaOptions,
            Map<String, String> environment,
            String... extra)
            throws IOException {
        List<String> command = new ArrayList<>(List.of(launcher.toString(), "serve"));
        if (metastorePort != 0) {
            command.addAll(List.of("--metastore", Loopback.uri(metastorePort)));
        }
        command.addAll(List.of("--listen", "127.0.0.1:" + port, "--admin", "127.0.0.1:" + adminPort));
        command.addAll(List.of(extra));
        this.folder = folder;
        builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().put("JAVA_OPTS", javaOptions);
        builder.environment().putAll(environment);
        long start = System.nanoTime();
        child = Child.start(builder, Files.createTempFile(folder, "guard", ".log"));
        child.awaitPort(port);
        try (Client client = Client.connect(port)) {
            client.api().getStatus();
        } catch (TException e) { // A test may have put something else behind the guard.
        }
        untilFirstCall = Duration.ofNanos(System.nanoTime() - start);
        child.awaitPort(adminPort);
    }

    /** Starts a guard that works, and keeps its state, in the folder. */
    public static GuardProcess start(Path folder, int metastorePort, String javaOptions, String... extra)
            throws IOException {
        return new GuardProcess(launcher(), folder, metastorePort, javaOptions, Map.of(), extra);
    }

    public static GuardProcess startFrom(
            Path launcher, String javaHome, Path folder, int metastorePort, String... extra) throws IOException {
        return new GuardProcess(launcher, folder, metastorePort, "", Map.of("JAVA_HOME", javaHome), extra);
    }

    /** The same, with this text as its policy file. */
    public static GuardProcess withPolicy(Path folder, int metastorePort, String javaOptions, String policy)
            throws IOException {
        Path file = Files.writeString(folder.resolve("policy.yaml"), policy);
        return start(folder, metastorePort, javaOptions, "--policy", file.toString());
    }

    /** The same, with a settings file too. With port 0, that names the metastore. */
    public static GuardProcess withFiles(
            Path folder, int metastorePort, String javaOptions, String policy, String settings) throws IOException {
        Files.writeString(folder.resolve("policy.yaml"), policy);
        Path file = Files.writeString(folder.resolve("settings.yaml"), "policy: policy.yaml\n" + settings);
        return start(folder, metastorePort, javaOptions, "--config", file.toString());
    }

    /** Ends it by SIGTERM if it still runs, and starts a new process on the same ports. */
    public void restart() throws IOException {
        child.close();
        child = Child.start(builder, Files.createTempFile(folder, "guard", ".log"));
        child.awaitPort(port).awaitPort(adminPort);
    }

    public static Path launcher() {
        return Checkout.root().resolve("proxy/target/release/bin/hms-guard");
    }

    /** From the launch until a call had been answered. */
    public Duration untilFirstCall() {
        return untilFirstCall;
    }

    public Path folder() {
        return folder;
    }

    public int port() {
        return port;
    }

    public String adminUrl() {
        return "http://127.0.0.1:" + adminPort;
    }

    public Child child() {
        return child;
    }

    @Override
    public void close() {
        child.close();
    }
}
