package io.hmsguard.sandbox.child;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.List;

/** An engine's side of the sandbox's SQL prompt: one statement a line in, marked lines out. */
public final class SqlPrompt {
    public static final String ROW = "@row ";
    public static final String ERROR = "@error ";
    public static final String DONE = "@done";

    /** Runs one statement and returns its rows, with a tab between cells. */
    public interface Engine {
        List<String> run(String sql) throws Exception;
    }

    private SqlPrompt() {}

    public static void serve(Engine engine) throws IOException {
        // Not System.out: Trino redirects that into its log.
        PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String sql = in.readLine(); sql != null; sql = in.readLine()) {
            try {
                engine.run(sql).forEach(row -> out.println(ROW + oneLine(row)));
            } catch (Exception | LinkageError e) {
                // Only the headline: a message buried in a cause has not reached the person.
                out.println(ERROR + oneLine(String.valueOf(e.getMessage())));
                System.err.println(Failures.describe(e));
            }
            out.println(DONE);
        }
        System.exit(0);
    }

    private static String oneLine(String text) {
        return text.replace('\n', ' ');
    }
}
