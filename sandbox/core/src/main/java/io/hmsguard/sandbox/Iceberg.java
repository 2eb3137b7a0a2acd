package io.hmsguard.sandbox;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Iceberg's own Hive catalog in a child JVM. Its commits name data files that do not exist. Built by {@code -Pengines}. */
public final class Iceberg implements AutoCloseable {
    private final Scratch scratch = Scratch.create("iceberg");
    private final Child child;
    private final Prompt prompt;

    public Iceberg() throws IOException {
        child = Child.startPiped(
                Child.jvm(
                        Child.thisJava(),
                        "sandbox/iceberg",
                        scratch.path(),
                        Metastore.QUICK_START,
                        "io.hmsguard.sandbox.iceberg.IcebergPrompt"),
                scratch.path().resolve("log"));
        prompt = new Prompt(child);
    }

    public void create(String table, int port) throws IOException {
        prompt.rows("create " + table + " " + Loopback.uri(port));
    }

    /** Runs one writer for each port at once, and returns the file of every commit that was acknowledged. */
    public List<String> append(String table, int commitsEach, int... ports) throws IOException {
        return prompt.rows("append " + table + " " + commitsEach + " "
                + Arrays.stream(ports).mapToObj(Loopback::uri).collect(Collectors.joining(" ")));
    }

    /** Returns the files of the table's current snapshot. */
    public List<String> files(String table, int port) throws IOException {
        return prompt.rows("files " + table + " " + Loopback.uri(port));
    }

    @Override
    public void close() throws IOException {
        child.kill();
        child.close();
        scratch.close();
    }
}
