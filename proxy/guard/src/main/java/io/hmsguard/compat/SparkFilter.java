package io.hmsguard.compat;

import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Rewrites the text of a partition filter, as Spark writes it, so that a metastore finds every partition meant. */
final class SparkFilter {
    private static final String STRING = "\"[^\"]*+\"|'[^']*+'";
    private static final String VALUE = STRING + "|(?<![\\w-])-?\\d++";
    private static final String END_OF_TERM = "(?=$|\\)| and | or )";
    private static final Pattern VALUES = Pattern.compile(VALUE);

    /** Each pattern also matches any other string, so that nothing inside one is taken for a term. */
    private static final Pattern MISQUOTED_LIKE = Pattern.compile(" like (?:(?:" + STRING + ")" + END_OF_TERM
            + "|[\"'](?<pattern>[^']{0,1024}?)[\"']" + END_OF_TERM + ")|" + STRING);

    private static final Pattern TERM = Pattern.compile(String.join(
            "|",
            " like (?<pattern>" + STRING + ")",
            "\\b(?<key>[A-Za-z_]\\w*+) (?<operator>!?=) (?<value>" + VALUE + ")" + END_OF_TERM,
            "(?<leftValue>" + VALUE + ") (?<leftOperator>!?=) (?<rightKey>[A-Za-z_]\\w*+)" + END_OF_TERM,
            "\\((?<inKey>\\w++)\\) (?<not>not )?in \\((?<list>(?:(?:" + VALUE + ")(?:, )?)++)\\)",
            STRING));

    private SparkFilter() {}

    /**
     * Spark puts the wrong quotes around a LIKE pattern that holds a double quote. A metastore then gives an error, or
     * reads the filter only up to that quote.
     */
    static String withMatchingQuotes(String filter) {
        return rewrite(filter, MISQUOTED_LIKE, term -> {
            String pattern = term.group("pattern");
            return pattern != null && pattern.contains("\"") && pattern.contains(".*")
                    ? " like '" + pattern + "'"
                    : term.group();
        });
    }

    /** Returns a filter that finds on Hive 4 what this one finds on Hive 2 and 3. */
    static String forHive4(String filter) {
        return rewrite(filter, TERM, term -> {
            if (term.group("pattern") != null) {
                return " like " + asSqlPattern(term.group("pattern"));
            } else if (term.group("key") != null) {
                return comparison(term.group("key"), term.group("operator"), term.group("value"));
            } else if (term.group("rightKey") != null
                    && needsRange(term.group("leftOperator"), term.group("leftValue"))) {
                return comparison(term.group("rightKey"), term.group("leftOperator"), term.group("leftValue"));
            } else if (term.group("inKey") != null) {
                return inList(term);
            }
            return term.group();
        });
    }

    /** Hive 2 and 3 take ".*" for any text and "." for any character. Hive 4 takes "%" and "_". */
    private static String asSqlPattern(String pattern) {
        if (!pattern.contains(".*")) {
            return pattern;
        }
        return pattern.replaceAll("[\\\\%_]", "\\\\$0").replace(".*", "%").replace('.', '_');
    }

    /**
     * Hive 4 also tests equality against the partition's name, as a pattern. So {@code = 7} misses {@code hour=07}, and
     * {@code != "a_b"} leaves out {@code axb}. It compares a range by the value alone.
     */
    private static boolean needsRange(String operator, String value) {
        boolean isNumber = Character.isDigit(value.charAt(value.length() - 1));
        return operator.equals("=") ? isNumber : !isNumber && !value.matches(".[A-Za-z0-9 .-]*+.");
    }

    private static String comparison(String key, String operator, String value) {
        if (!needsRange(operator, value)) {
            return key + " " + operator + " " + value;
        }
        return operator.equals("=")
                ? "(%s >= %s and %s <= %s)".formatted(key, value, key, value)
                : "(%s < %s or %s > %s)".formatted(key, value, key, value);
    }

    private static String inList(Matcher term) {
        String operator = term.group("not") == null ? "=" : "!=";
        var values = VALUES.matcher(term.group("list"))
                .results()
                .map(MatchResult::group)
                .toList();
        if (values.stream().noneMatch(value -> needsRange(operator, value))) {
            return term.group();
        }
        return values.stream()
                .map(value -> comparison(term.group("inKey"), operator, value))
                .collect(Collectors.joining(operator.equals("=") ? " or " : " and ", "(", ")"));
    }

    private static String rewrite(String filter, Pattern terms, Function<Matcher, String> replacement) {
        // Spark never escapes a quote, and the patterns above would lose their place in a filter that does.
        if (filter.contains("\\\"") || filter.contains("\\'")) {
            return filter;
        }
        Matcher term = terms.matcher(filter);
        return term.replaceAll(found -> Matcher.quoteReplacement(replacement.apply(term)));
    }
}
