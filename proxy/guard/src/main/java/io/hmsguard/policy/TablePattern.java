package io.hmsguard.policy;

import io.hmsguard.config.PastedCharacters;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.TableName;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A case-insensitive glob over {@code db.table}: {@code *} is any text and {@code ?} any one character. */
public final class TablePattern {
    private static final Pattern NOT_IN_A_PATTERN = Pattern.compile("[^\\w*?./-]");

    private final String glob;
    private final Pattern regex;

    public TablePattern(String glob) {
        if (!glob.contains(".") && !glob.contains("*")) {
            throw new IllegalArgumentException(
                    "\"%1$s\" can match no table; write DATABASE.TABLE, like \"%1$s.*\" or \"*.%1$s\"".formatted(glob));
        }
        Optional<String> fault = faultIn(glob);
        if (fault.isPresent()) {
            throw new IllegalArgumentException(Values.quote(glob) + " is not a table pattern: it " + fault.get()
                    + "; write DATABASE.TABLE with * and ? as wildcards, and several as a list");
        }
        this.glob = glob;
        String quoted = Pattern.quote(glob.toLowerCase(Locale.ROOT));
        this.regex = Pattern.compile(quoted.replaceAll("\\*+", "\\\\E.*\\\\Q").replace("?", "\\E.\\Q"), Pattern.DOTALL);
    }

    private static Optional<String> faultIn(String glob) {
        if (glob.matches("(?s).*[`'\"].*")) {
            return Optional.of("has quotes inside it");
        } else if (glob.matches("(?s).*[\\s,;].*")) {
            return Optional.of("holds more than one");
        } else if (glob.matches("(?s).*([\\[\\]{}()|\\\\^$+]|\\.\\.).*")) {
            return Optional.of("looks like a regular expression");
        } else if (glob.startsWith(".") || glob.endsWith(".")) {
            return Optional.of(glob.startsWith(".") ? "names no database" : "names no table");
        } else if (glob.indexOf('.') != glob.lastIndexOf('.')) {
            return Optional.of("has more than two parts");
        }
        return PastedCharacters.firstIn(glob, NOT_IN_A_PATTERN).map(name -> "has the character " + name);
    }

    public boolean matches(TableName table) {
        return regex.matcher(table.withoutCatalog()).matches();
    }

    /** Returns whether the pattern can match some table in that database. */
    public boolean mayMatchIn(String database) {
        Matcher matcher = regex.matcher(database.toLowerCase(Locale.ROOT) + ".");
        return matcher.matches() || matcher.hitEnd();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TablePattern pattern && glob.equals(pattern.glob);
    }

    @Override
    public int hashCode() {
        return glob.hashCode();
    }

    @Override
    public String toString() {
        return glob;
    }
}
