package io.hmsguard.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.sandbox.child.SqlPrompt;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;

/** This side of a child's {@link SqlPrompt}. */
final class Prompt {
    private final Child child;
    private final Writer input;
    private final BufferedReader output;

    Prompt(Child child) {
        this.child = child;
        this.input = child.process().outputWriter(UTF_8);
        this.output = child.process().inputReader(UTF_8);
    }

    Engine.Result attempt(String command) throws IOException {
        input.write(command.replace('\n', ' ') + "\n");
        input.flush();
        List<String> rows = new ArrayList<>();
        String error = null;
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith(SqlPrompt.ROW)) {
                rows.add(line.substring(SqlPrompt.ROW.length()));
            } else if (line.startsWith(SqlPrompt.ERROR)) {
                error = line.substring(SqlPrompt.ERROR.length());
            } else if (line.equals(SqlPrompt.DONE)) {
                return new Engine.Result(rows, error);
            }
        }
        throw new IOException("the child exited:\n" + child.log());
    }

    List<String> rows(String command) throws IOException {
        Engine.Result result = attempt(command);
        if (result.error() != null) {
            String log = child.log();
            throw new IOException(
                    command + " failed: " + result.error() + "\n" + log.substring(Math.max(0, log.length() - 6000)));
        }
        return result.rows();
    }
}
