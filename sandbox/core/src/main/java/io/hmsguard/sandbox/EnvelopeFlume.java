package io.hmsguard.sandbox;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A real Flume 1.11 in a child JVM, on the shipped configuration for envelopes from Kafka, rolling every second. */
public final class EnvelopeFlume implements AutoCloseable {
    /**
     * Where the agent runs.
     *
     * @param root stands for {@code hdfs://prod}
     * @param hadoopConf the folder of Hadoop's site files
     * @param moreLines for the end of the configuration
     */
    public record Site(String root, Path hadoopConf, List<String> javaOptions, String moreLines) {}

    private final Scratch scratch = Scratch.create("flume");
    private final Child child;

    public EnvelopeFlume(Kafka kafka, String topic, Site site) throws IOException {
        Path folder = scratch.path();
        Files.writeString(
                folder.resolve("flume.conf"),
                Files.readString(Checkout.root().resolve("deploy/flume/envelopes.conf"))
                                .replace("kafka:9092", kafka.address())
                                .replace("topics = clicks", "topics = " + topic)
                                .replace("flume-clicks", "flume-" + topic)
                                .replace("hdfs://prod", site.root)
                                .replace("/var/lib/flume", folder.toString())
                                .replace("%[localhost]", "sandbox")
                                .replace("rollInterval = 60", "rollInterval = 1")
                        + site.moreLines);
        ProcessBuilder flume = Child.jvm(
                Child.thisJava(),
                "sandbox/flume",
                folder,
                Stream.concat(Metastore.QUICK_START.stream(), site.javaOptions.stream())
                        .toList(),
                "org.apache.flume.node.Application",
                "--name",
                "a1",
                "--conf-file",
                "flume.conf",
                "--no-reload-conf");
        // As flume-ng adds its plugins.d and Hadoop's configuration.
        flume.environment()
                .merge(
                        "CLASSPATH",
                        Flume.notifierJar() + File.pathSeparator + site.hadoopConf,
                        (own, added) -> own + File.pathSeparator + added);
        child = Child.start(flume, folder.resolve("flume.log"));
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
