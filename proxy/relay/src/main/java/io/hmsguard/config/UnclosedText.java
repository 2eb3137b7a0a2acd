package io.hmsguard.config;

import com.google.common.base.CharMatcher;
import java.util.Optional;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.scanner.ScannerImpl;
import org.yaml.snakeyaml.tokens.ScalarToken;
import org.yaml.snakeyaml.tokens.Token;

/** Finds a quote or bracket that was left open. The parser fails only lines later, where nothing is wrong. */
final class UnclosedText {
    private UnclosedText() {}

    /** Returns where the quote or bracket is, if one is the cause of the failure. */
    static Optional<Mark> behind(MarkedYAMLException failure, String text) {
        Mark problem = failure.getProblemMark();
        Mark start = failure.getContextMark();
        String context = String.valueOf(failure.getContext());
        if (problem == null) {
            return Optional.empty();
        }
        boolean ranOn = start != null
                && (context.equals("while scanning a quoted scalar")
                        || (context.matches("while parsing a flow (sequence|mapping)")
                                && start.getLine() < problem.getLine()
                                && isUnbalanced(text, start)));
        return quoteAcrossLines(
                        text,
                        (context.contains("quoted scalar") && start != null ? start : problem).getLine(),
                        problem.getLine())
                .or(() -> ranOn ? Optional.ofNullable(start) : Optional.empty());
    }

    static String describe(Mark opening, String text) {
        return "the " + characterAt(opening, text) + " in column " + (opening.getColumn() + 1)
                + " is not closed; close it";
    }

    private static boolean isUnbalanced(String text, Mark start) {
        String rest = text.substring(text.offsetByCodePoints(0, start.getIndex()));
        return CharMatcher.anyOf("[{").countIn(rest) > CharMatcher.anyOf("]}").countIn(rest);
    }

    private static char characterAt(Mark mark, String text) {
        return text.charAt(text.offsetByCodePoints(0, mark.getIndex()));
    }

    /** An open quote takes the next one for its end, and the parser then fails on what follows that. */
    private static Optional<Mark> quoteAcrossLines(String text, int firstFailingLine, int lastFailingLine) {
        ScannerImpl scanner = new ScannerImpl(new StreamReader(text), new LoaderOptions());
        try {
            while (scanner.checkToken()) {
                Token token = scanner.getToken();
                int end = token.getEndMark().getLine();
                if (token instanceof ScalarToken
                        && CharMatcher.anyOf("\"'").matches(characterAt(token.getStartMark(), text))
                        && token.getStartMark().getLine() < end
                        && end >= firstFailingLine
                        && end <= lastFailingLine) {
                    return Optional.of(token.getStartMark());
                }
            }
        } catch (YAMLException sameFailure) {
            // No such quote comes before it.
        }
        return Optional.empty();
    }
}
