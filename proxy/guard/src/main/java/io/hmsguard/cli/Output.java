package io.hmsguard.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A reporting command's output: for people, or as JSON. */
final class Output {
    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    void printJson(Object value) throws IOException {
        print(new JsonMapper().writerWithDefaultPrettyPrinter().writeValueAsString(value) + "\n");
    }

    /** Clients choose their own names, so no control character of theirs may reach a terminal. */
    void line(String text) {
        print(plain(text) + "\n");
    }

    /** Prints a line on standard error, so that a script which reads the result does not see it. */
    void remark(String text) {
        PrintWriter err = command.commandLine().getErr();
        err.println(plain(text));
        err.flush();
    }

    void table(List<List<String>> rows) {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        for (List<String> row : rows) {
            StringBuilder text = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                text.append("  ")
                        .append(row.get(column))
                        .append(" ".repeat(widths[column] - row.get(column).length()));
            }
            line(text.toString().stripTrailing());
        }
    }

    /** Prints the rows under their headings, or the last text if there are none. */
    void table(List<String> headings, Stream<List<String>> rows, String ifEmpty) {
        List<List<String>> all = Stream.concat(Stream.of(headings), rows).toList();
        if (all.size() == 1) {
            line(ifEmpty);
        } else {
            table(all);
        }
    }

    /** Returns a time of the API in whole seconds. */
    static String time(JsonNode time) {
        return Instant.parse(time.asText()).truncatedTo(ChronoUnit.SECONDS).toString();
    }

    /** Returns whether the reader has gone, as at the end of a pipe into {@code head}. */
    boolean isClosed() {
        return command.commandLine().getOut().checkError() || System.out.checkError();
    }

    void print(String text) {
        PrintWriter out = command.commandLine().getOut();
        out.print(text);
        out.flush();
    }

    private static String plain(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
    }
}
