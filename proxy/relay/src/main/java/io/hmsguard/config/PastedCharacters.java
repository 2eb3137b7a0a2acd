package io.hmsguard.config;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the curly quotes and invisible characters that come along when a value is pasted from a chat or a document. */
public final class PastedCharacters {
    private static final Pattern CURLY_QUOTE = Pattern.compile("^[\\p{Pi}\\p{Pf}„‚]|[\\p{Pi}\\p{Pf}]$");
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cf}\\p{Cc}&&[^ \\t\\r\\n]]");
    private static final Pattern STRAY = Pattern.compile("[“”‘’„]|(?!\\uFEFF)" + INVISIBLE);

    private PastedCharacters() {}

    /** Returns the fault and its remedy. It does not quote the text, which may hold a password. */
    static Optional<String> faultIn(String text) {
        if (CURLY_QUOTE.matcher(text).find()) {
            return Optional.of("it has a curly quote, which YAML takes as part of the text; use straight quotes");
        }
        // Several words, such as a list of columns with comments, are left to their own parser.
        return firstIn(text, INVISIBLE)
                .filter(name -> !text.contains(" "))
                .map(name -> "it has the invisible character " + name + "; type it anew");
    }

    /** Describes such a character on the line of a syntax error, or on the line before, where the error may begin. */
    public static Optional<String> strayNear(String text, int line) {
        List<String> lines = text.lines().limit(Math.max(0, line)).toList();
        return IntStream.of(lines.size(), lines.size() - 1)
                .filter(number -> number > 0)
                .mapToObj(
                        number -> firstIn(lines.get(number - 1), STRAY).map(name -> "line " + number + " has " + name))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** Returns the name of the first character that matches. */
    public static Optional<String> firstIn(String text, Pattern character) {
        Matcher found = character.matcher(text);
        return found.find() ? Optional.of(nameOf(text.codePointAt(found.start()))) : Optional.empty();
    }

    /** Returns a name such as {@code U+00A0 (no-break space)}. */
    public static String nameOf(int character) {
        String name = Objects.requireNonNullElse(Character.getName(character), "unassigned");
        return "U+%04X (%s)".formatted(character, name.toLowerCase(Locale.ROOT));
    }
}
