package io.hmsguard.dataset;

import com.google.common.base.Ascii;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads columns as a {@code CREATE TABLE} lists them, into the spelling that the metastore stores. A name is known by
 * its place, so no word is reserved. Mistakes are thrown as {@link IllegalArgumentException}.
 */
final class ColumnList {
    private static final int MAX_DEPTH = 50;
    private static final int MAX_NAME_LENGTH = 128;

    private static final Pattern WORD = Pattern.compile("(\\w+)");
    private static final Pattern NAME = Pattern.compile("`([^`]*)`|([^\\s`,:<>()]+)");
    private static final Pattern NUMBER = Pattern.compile("(\\d{1,9})");
    private static final Pattern COMMENT = Pattern.compile("(?i)(comment)\\b");
    private static final Pattern TEXT = Pattern.compile("'((?:[^'\\\\]++|\\\\.|'')*+)'|\"((?:[^\"\\\\]++|\\\\.)*+)\"");

    /** SerDes get all names as one string, which they split at the characters that this pattern excludes. */
    private static final Pattern USABLE_NAME = Pattern.compile("[^,:;.\\p{Cc}]+");

    private static final List<String> SIMPLE_TYPES = List.of(
            "boolean",
            "tinyint",
            "smallint",
            "int",
            "bigint",
            "float",
            "double",
            "string",
            "binary",
            "date",
            "timestamp");

    private final String text;
    private int at;

    private ColumnList(String text) {
        this.text = text.replace('\u00a0', ' '); // Text that is pasted from a web page may hold non-breaking spaces.
    }

    static List<Column> parse(String text) {
        return new ColumnList(text).columns();
    }

    static String format(List<Column> columns) {
        return columns.stream()
                .map(column -> column.name() + " " + column.type())
                .collect(Collectors.joining(", "));
    }

    private List<Column> columns() {
        List<Column> columns = new ArrayList<>();
        Set<String> names = new HashSet<>();
        do {
            String name = name(names, USABLE_NAME, "with no comma, colon, semicolon or dot");
            if (isAtEnd() || text.charAt(at) == ',') {
                throw new IllegalArgumentException(
                        Values.quote(name) + " has no type; write it like \"" + name + " string\"");
            }
            columns.add(new Column(name, type(1), take(COMMENT).isPresent() ? comment() : ""));
        } while (take(',') && !isAtEnd());
        if (!isAtEnd()) {
            throw expected("a comma");
        }
        return List.copyOf(columns);
    }

    private String name(Set<String> taken, Pattern form, String rule) {
        String name = take(NAME).orElseThrow(() -> expected("a name")).toLowerCase(Locale.ROOT);
        if (name.length() > MAX_NAME_LENGTH || !form.matcher(name).matches()) {
            throw new IllegalArgumentException(Values.quote(Ascii.truncate(name, 40, "..."))
                    + " cannot be a name in Hive; use up to " + MAX_NAME_LENGTH + " characters, " + rule);
        } else if (!taken.add(name)) {
            throw new IllegalArgumentException(
                    Values.quote(name) + " is there twice, as Hive ignores letter case; rename one");
        }
        return name;
    }

    private String comment() {
        String written = take(TEXT).orElseThrow(() -> expected("a comment in quotes"));
        return (text.charAt(at - 1) == '\''
                ? written.replaceAll("\\\\(.)|'(')", "$1$2")
                : written.replaceAll("\\\\(.)", "$1"));
    }

    private String type(int depth) {
        if (depth > MAX_DEPTH) {
            throw new IllegalArgumentException("types are nested more than " + MAX_DEPTH + " deep; flatten them");
        }
        String word = take(WORD).orElseThrow(() -> expected("a type")).toLowerCase(Locale.ROOT);
        return switch (word) {
            case "integer" -> "int";
            case "decimal", "numeric" -> decimal();
            case "char" -> word + length(255);
            case "varchar" -> word + length(65_535);
            case "array" -> word + need('<') + type(depth + 1) + need('>');
            case "map" -> word + need('<') + mapKey(depth + 1) + need(',') + type(depth + 1) + need('>');
            case "struct" -> word + need('<') + fields(depth + 1) + need('>');
            default -> {
                if (!SIMPLE_TYPES.contains(word)) {
                    throw new IllegalArgumentException(Values.quote(word) + " is not a Hive type; write one of "
                            + String.join(", ", SIMPLE_TYPES)
                            + ", decimal(P,S), char(N), varchar(N), array<T>, map<K,V>, struct<NAME:T>."
                            + " A name with a space needs `backticks`");
                }
                yield word;
            }
        };
    }

    private String mapKey(int depth) {
        String key = type(depth);
        if (key.contains("<")) {
            throw new IllegalArgumentException("a map's key cannot be " + key + "; use a simple type");
        }
        return key;
    }

    private String fields(int depth) {
        List<String> fields = new ArrayList<>();
        Set<String> names = new HashSet<>();
        do {
            fields.add(name(names, WORD, "and in a struct only letters, digits and _") + need(':') + type(depth));
        } while (take(','));
        return String.join(",", fields);
    }

    private String decimal() {
        if (!take('(')) {
            return "decimal(10,0)";
        }
        int precision = number("a precision", 1, 38);
        return "decimal(" + precision + "," + (take(',') ? number("a scale", 0, precision) : 0) + need(')');
    }

    private String length(int most) {
        return need('(') + number("a length", 1, most) + need(')');
    }

    private int number(String what, int least, int most) {
        int start = at;
        int number = take(NUMBER).map(Integer::parseInt).orElse(-1);
        if (number < least || number > most) {
            at = start;
            throw expected(what + " from " + least + " to " + Values.format(most));
        }
        return number;
    }

    private String need(char mark) {
        if (!take(mark)) {
            throw expected(Values.quote(String.valueOf(mark)));
        }
        return String.valueOf(mark);
    }

    private boolean take(char mark) {
        boolean found = !isAtEnd() && text.charAt(at) == mark;
        at += found ? 1 : 0;
        return found;
    }

    /** Consumes the token, and returns the first group that matched. */
    private Optional<String> take(Pattern token) {
        Matcher match = token.matcher(text);
        if (isAtEnd() || !match.region(at, text.length()).lookingAt()) {
            return Optional.empty();
        }
        at = match.end();
        return Optional.of(match.group(match.group(1) != null ? 1 : 2));
    }

    /** Skips white space before it tests for the end. */
    private boolean isAtEnd() {
        while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
        return at == text.length();
    }

    private IllegalArgumentException expected(String what) {
        String place = isAtEnd()
                ? "the end"
                : Values.quote(Ascii.truncate(text.substring(at), 30, "...").replaceAll("\\s+", " "));
        return new IllegalArgumentException(
                "expected " + what + " at " + place + "; write it like \"id bigint, price decimal(9,2)\"");
    }
}
