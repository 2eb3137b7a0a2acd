package io.hmsguard.sandbox;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real Flume 1.11 in a child JVM, on the configuration that the project ships, rolling every second. */
public final class Flume implements AutoCloseable {
    private final Scratch scratch = Scratch.create("flume");
    private final Child child;
    private final Prompt prompt;

    /** It writes below that location. With arguments for the roll notifier, it has that as its agent. */
    public Flume(String location, String notifierArguments) throws IOException {
        this(location, notifierArguments, "");
    }

    /** With further lines of configuration. A location may also be on the file system {@code faulty:}. */
    public Flume(String location, String notifierArguments, String configuration) throws IOException {
        int port = Loopback.freePort();
        Path folder = scratch.path();
        Files.writeString(
                folder.resolve("flume.conf"),
                Files.readString(Checkout.root().resolve("deploy/flume/flume.conf"))
                                .replace("hdfs://prod/data/clicks", location)
                                .replace("/var/lib/flume", folder.toString())
                                .replace("port = 4141", "port = " + port)
                                .replace("%[localhost]", "sandbox")
                                .replace("rollInterval = 60", "rollInterval = 1")
                        + configuration);
        SiteFile.write(
                folder.resolve("core-site.xml"),
                Map.of(
                        "fs.defaultFS",
                        URI.create(location).resolve("/").toString(),
                        "dfs.replication",
                        "1",
                        "fs.faulty.impl",
                        "io.hmsguard.sandbox.flume.FaultyFileSystem"));
        List<String> options = new ArrayList<>(Metastore.QUICK_START);
        if (!notifierArguments.isEmpty()) {
            options.add("-javaagent:" + notifierJar() + "=" + notifierArguments);
        }
        child = Child.startPiped(
                        Child.jvm(
                                Child.thisJava(),
                                "sandbox/flume",
                                folder,
                                options,
                                "io.hmsguard.sandbox.flume.FlumePrompt",
                                Integer.toString(port)),
                        folder.resolve("flume.log"))
                .awaitPort(port);
        prompt = new Prompt(child);
    }

    public static Path notifierJar() {
        return Checkout.root().resolve("proxy/target/release/flume/hms-guard-flume.jar");
    }

    /** Returns once the agent has the event. The datum is in Avro's JSON form. */
    public void send(Instant time, String schemaUrl, String datum) throws IOException {
        prompt.rows(time.toEpochMilli() + "\t" + schemaUrl + "\t" + datum);
    }

    public String log() {
        return child.log();
    }

    @Override
    public void close() throws IOException {
        child.kill();
        child.close();
        scratch.close();
    }
}
