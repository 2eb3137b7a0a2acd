package io.hmsguard.flume;

import static net.bytebuddy.matcher.ElementMatchers.isBridge;
import static net.bytebuddy.matcher.ElementMatchers.named;
import static net.bytebuddy.matcher.ElementMatchers.not;
import static net.bytebuddy.matcher.ElementMatchers.takesArgument;
import static net.bytebuddy.matcher.ElementMatchers.takesArguments;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.matcher.ElementMatcher;
import net.bytebuddy.pool.TypePool;
import net.bytebuddy.utility.JavaModule;
import org.jspecify.annotations.Nullable;

/**
 * The Java agent. Flume has no callback for a completed roll, so this hooks the end of the HDFS sink's rename. A file
 * is announced even if its rename fails, and again after each late try to close it, since Flume also renames a file
 * that it failed to close. Whatever goes wrong here, Flume runs as it would without the agent.
 */
public final class RollAgent {
    private static final String WRITER = "org.apache.flume.sink.hdfs.BucketWriter";
    private static final ElementMatcher<MethodDescription> RENAME = named("renameBucket")
            .and(takesArguments(3))
            .and(takesArgument(1, String.class))
            .and(takesArgument(2, named("org.apache.hadoop.fs.FileSystem")));

    /** This maps the in-use names of the latest files to their final paths. */
    private static final Map<String, String> RENAMED = new LinkedHashMap<>();

    private static volatile @Nullable RollQueue queue;

    private RollAgent() {}

    public static void premain(@Nullable String arguments, Instrumentation instrumentation) {
        try {
            GuardClient guard = GuardClient.fromArguments(arguments == null ? "" : arguments);
            checkHookable();
            queue = RollQueue.start(guard, RollAgent::say);
            new AgentBuilder.Default()
                    .disableClassFormatChanges()
                    .with(new FailureListener())
                    .type(named(WRITER))
                    .transform((builder, type, loader, module, domain) ->
                            builder.visit(Advice.to(AfterRename.class).on(RENAME)))
                    .type(named(WRITER + "$CloseHandler"))
                    .transform((builder, type, loader, module, domain) -> builder.visit(
                            Advice.to(AfterLateClose.class).on(named("call").and(not(isBridge())))))
                    .installOn(instrumentation);
            say("rolled files are announced to " + guard);
        } catch (IOException | RuntimeException | LinkageError e) {
            giveUp(String.valueOf(e.getMessage()));
        }
    }

    private static void checkHookable() {
        TypePool.Resolution writer = TypePool.Default.ofSystemLoader().describe(WRITER);
        if (!writer.isResolved()) {
            throw new IllegalStateException("Flume's HDFS sink is not on the class path");
        } else if (writer.resolve().getDeclaredMethods().filter(RENAME).isEmpty()) {
            throw new IllegalStateException(
                    "this version of Flume cannot be hooked, since its HDFS sink renames files in another way than 1.11's");
        }
    }

    /** Runs on Flume's threads, under its locks, so it only enqueues. */
    public static void rolled(String inUsePath, String path, Object fileSystem) throws ReflectiveOperationException {
        // Reflection lets this jar work with any version of Hadoop.
        URI home = (URI) fileSystem.getClass().getMethod("getUri").invoke(fileSystem);
        String url = path.matches("(?s)/(?!/).*")
                ? home.getScheme() + "://" + Objects.toString(home.getAuthority(), "") + path
                : path;
        synchronized (RENAMED) {
            RENAMED.put(inUsePath, url);
            if (RENAMED.size() > RollQueue.CAPACITY) {
                RENAMED.remove(RENAMED.keySet().iterator().next());
            }
        }
        announce(inUsePath);
    }

    /** Does nothing for a file that has not been renamed. */
    public static void announce(String inUsePath) {
        RollQueue current = queue;
        String url;
        synchronized (RENAMED) {
            url = RENAMED.get(inUsePath);
        }
        if (current != null && url != null) {
            current.add(url);
        }
    }

    private static void giveUp(String why) {
        say(
                "ERROR: ROLLED FILES WILL NOT BE ANNOUNCED: " + why
                        + ". Until that is mended, Impala sees them only after the guard's slow sweep; \"watch: poll\" needs no agent");
    }

    /** Flume's log cannot be used, since it is not set up yet when an agent starts. */
    private static void say(String text) {
        System.err.println("hms-guard-flume: " + text.replaceAll("\\p{Cntrl}", "?"));
    }

    /** Advice that is copied into Flume's rename. A failed rename may have happened, so it is announced too. */
    static final class AfterRename {
        private AfterRename() {}

        @Advice.OnMethodExit(suppress = Throwable.class, onThrowable = Throwable.class)
        static void exit(
                @Advice.Argument(0) String inUsePath,
                @Advice.Argument(1) String path,
                @Advice.Argument(2) Object fileSystem)
                throws ReflectiveOperationException {
            rolled(inUsePath, path, fileSystem);
        }
    }

    /** Advice that is copied into the method that Flume schedules when a close has failed. */
    static final class AfterLateClose {
        private AfterLateClose() {}

        @Advice.OnMethodExit(suppress = Throwable.class)
        static void exit(@Advice.FieldValue("path") String inUsePath) {
            announce(inUsePath);
        }
    }

    private static final class FailureListener extends AgentBuilder.Listener.Adapter {
        @Override
        public void onError(
                String type,
                @Nullable ClassLoader loader,
                @Nullable JavaModule module,
                boolean loaded,
                Throwable failure) {
            if (type.equals(WRITER)) {
                giveUp("this version of Flume cannot be hooked: " + failure);
            }
        }
    }
}
