package io.hmsguard.sandbox;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Hive's own metastore client in a child JVM, where it has Hadoop's security to itself. {@code ClientPrompt} has its commands. */
public final class HiveClient implements AutoCloseable {
    private final Scratch scratch = Scratch.create("client");
    private final Child child;
    private final Prompt prompt;

    public HiveClient(List<String> javaOptions, Map<String, String> hadoopSettings) throws IOException {
        SiteFile.write(scratch.path().resolve("core-site.xml"), hadoopSettings);
        child = Child.startPiped(
                Child.jvm(
                        Child.thisJava(),
                        HiveVersion.HIVE_4_0.module,
                        scratch.path(),
                        Stream.concat(Metastore.QUICK_START.stream(), javaOptions.stream())
                                .toList(),
                        "io.hmsguard.sandbox.metastore4.ClientPrompt"),
                scratch.path().resolve("log"));
        prompt = new Prompt(child);
    }

    /** Returns its result. */
    public String run(Object... words) throws IOException {
        return String.join("", prompt.rows(join(words)));
    }

    /** Returns its error, or no text if it worked. */
    public String errorOf(Object... words) throws IOException {
        return Objects.requireNonNullElse(prompt.attempt(join(words)).error(), "");
    }

    private static String join(Object... words) {
        return Arrays.stream(words).map(String::valueOf).collect(Collectors.joining(" "));
    }

    @Override
    public void close() throws IOException {
        child.kill();
        child.close();
        scratch.close();
    }
}
