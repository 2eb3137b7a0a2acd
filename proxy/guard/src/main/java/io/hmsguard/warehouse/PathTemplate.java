package io.hmsguard.warehouse;

import com.google.common.base.CharMatcher;
import io.hmsguard.config.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How folders below a table's location spell a partition, such as {@code {year}/{month}/{day}}. */
public final class PathTemplate {
    private static final Pattern KEY = Pattern.compile("\\{(\\w+)}");

    private final String text;
    private final List<String> keys = new ArrayList<>();
    private final Pattern regex;

    public PathTemplate(String written) {
        text = CharMatcher.is('/').trimFrom(written);
        StringBuilder pattern = new StringBuilder();
        Matcher key = KEY.matcher(text);
        int end = 0;
        while (key.find()) {
            if (key.start() == end && end > 0) {
                throw new IllegalArgumentException(
                        "two keys with nothing between them cannot be told apart; separate them, like {year}-{month}");
            }
            keys.add(key.group(1).toLowerCase(Locale.ROOT));
            pattern.append(Pattern.quote(text.substring(end, key.start()))).append("([^/]+?)");
            end = key.end();
        }
        if (keys.isEmpty()
                || Set.copyOf(keys).size() < keys.size()
                || key.replaceAll("0").matches(".*([{}]|%[A-Za-z]|//).*")) {
            throw new IllegalArgumentException(
                    Values.quote(written)
                            + " is not a path template; name each partition key once, in braces, like \"{year}/{month}/{day}\"");
        }
        regex = Pattern.compile(pattern + Pattern.quote(text.substring(end)));
    }

    /** Makes a template of bare values, such as Flume's 2026/03/01, or nothing if a key's name is not allowed. */
    public static Optional<PathTemplate> ofBareValues(List<String> keys) {
        List<String> folders = keys.stream().map(key -> "{" + key + "}").toList();
        return folders.stream().allMatch(KEY.asMatchPredicate())
                ? Optional.of(new PathTemplate(String.join("/", folders)))
                : Optional.empty();
    }

    public Set<String> keys() {
        return Set.copyOf(keys);
    }

    /** Returns how many folders deep a partition is. */
    public int depth() {
        return CharMatcher.is('/').countIn(text) + 1;
    }

    /** Returns the text of each key in that path, or nothing if the path does not fit. */
    public Map<String, String> read(String path) {
        Matcher match = regex.matcher(path);
        return match.matches()
                ? IntStream.range(0, keys.size()).boxed().collect(Collectors.toMap(keys::get, i -> match.group(i + 1)))
                : Map.of();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PathTemplate template && text.equals(template.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
