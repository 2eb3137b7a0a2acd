package io.hmsguard.sandbox;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;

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

    /** How the writers of a table keep from overwriting each other's commits. */
    public enum Commits {
        HIVE_LOCKS,
        /** The metastore changes the table only if it still names the metadata that the writer began with. */
        LOCK_FREE
    }

    public void create(String table, int port) throws IOException {
        create(table, port, Commits.HIVE_LOCKS);
    }

    public void create(String table, int port, Commits commits) throws IOException {
        prompt.rows("create " + table + " " + Loopback.uri(port) + " " + (commits == Commits.HIVE_LOCKS));
    }

    /** Runs one job for each {@code hive.metastore.uris} at once, and returns the file of each commit. None may fail. */
    public List<String> append(String table, int commitsEach, List<String> uris) throws IOException {
        return prompt.rows("append " + table + " " + commitsEach + " " + String.join(" ", uris));
    }

    /** The same with threads of one job, which ask for the table's lock one at a time. A metastore on Derby needs that. */
    public List<String> appendInOneJob(String table, int commitsEach, int threads, int port) throws IOException {
        return prompt.rows(
                "append-in-one-job " + table + " " + commitsEach + (" " + Loopback.uri(port)).repeat(threads));
    }

    /** Returns the files of the table's current snapshot. */
    public List<String> files(String table, int port) throws IOException {
        return prompt.rows("files " + table + " " + Loopback.uri(port));
    }

    /** Returns every metadata file, manifest list and manifest that the table names, in any snapshot. */
    public List<Path> metadataFiles(String table, int port) throws IOException {
        return prompt.rows("metadata " + table + " " + Loopback.uri(port)).stream()
                .map(location -> Path.of(URI.create(location)))
                .toList();
    }

    @Override
    public void close() throws IOException {
        child.kill();
        child.close();
        scratch.close();
    }
}
