package io.hmsguard.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A real SQL engine in a child JVM, pointed at a metastore or a guard. Built by {@code -Pengines}. */
public final class Engine implements AutoCloseable {
    /** The engines that the sandbox can start. */
    public enum Kind {
        SPARK_3("sandbox/spark3", "io.hmsguard.sandbox.spark.SparkPrompt"),
        SPARK_4("sandbox/spark4", "io.hmsguard.sandbox.spark.SparkPrompt"),
        HIVE_4("sandbox/hive4", "io.hmsguard.sandbox.hive.HivePrompt"),
        TRINO("sandbox/trino", "io.hmsguard.sandbox.trino.TrinoPrompt");

        private final String module;
        private final String mainClass;

        Kind(String module, String mainClass) {
            this.module = module;
            this.mainClass = mainClass;
        }
    }

    /** A statement's rows, or the headline of the error that its user would see. */
    public record Result(List<String> rows, @Nullable String error) {}

    private final Scratch scratch = Scratch.create("engine");
    private final Child child;
    private final Prompt prompt;

    public Engine(Kind kind, int metastorePort) throws IOException {
        this(kind, kind.module, metastorePort, Map.of());
    }

    /** Spark 3.5 with Iceberg's runtime on its class path, and with these settings. */
    public static Engine sparkWithIceberg(int metastorePort, Map<String, String> settings) throws IOException {
        return new Engine(Kind.SPARK_3, "sandbox/iceberg", metastorePort, settings);
    }

    private Engine(Kind kind, String module, int metastorePort, Map<String, String> properties) throws IOException {
        List<String> options = new ArrayList<>(List.of("-Xmx1300m", "-XX:TieredStopAtLevel=1"));
        properties.forEach((key, value) -> options.add("-D" + key + "=" + value));
        Path javaHome = Child.thisJava();
        if (kind == Kind.TRINO) {
            String java25 = System.getenv("JAVA25_HOME");
            if (java25 == null) {
                throw new IOException("Trino needs a JDK 25: set JAVA25_HOME to one");
            }
            javaHome = Path.of(java25);
            options.addAll(List.of("--add-modules=jdk.incubator.vector", "--sun-misc-unsafe-memory-access=allow"));
        }
        ProcessBuilder command =
                Child.jvm(javaHome, module, scratch.path(), options, kind.mainClass, Loopback.uri(metastorePort));
        command.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        child = Child.startPiped(command, scratch.path().resolve("engine.log"));
        prompt = new Prompt(child);
    }

    public Result attempt(String sql) throws IOException {
        return prompt.attempt(sql);
    }

    /** Runs a statement that must succeed. */
    public List<String> rows(String sql) throws IOException {
        return prompt.rows(sql);
    }

    @Override
    public void close() throws IOException {
        child.kill();
        child.close();
        scratch.close();
    }
}
