package io.hmsguard.config;

import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** What the rules of all sections have in common. */
final class RuleReader {
    private static final int MAX_NAME_LENGTH = 100;

    private RuleReader() {}

    /** Adds it to the names that are taken. */
    static String name(Section rule, Set<String> taken) {
        Optional<String> name = rule.optional("name", text -> line(text, MAX_NAME_LENGTH));
        if (!rule.has("name")) {
            rule.problem("name", "missing; refusals and the dashboard show a rule by its name");
        } else if (name.isPresent() && !taken.add(name.get().toLowerCase(Locale.ROOT))) {
            rule.problem("name", Values.quote(name.get()) + " is taken; choose another");
        }
        return name.orElse("");
    }

    static Match match(Section rule) {
        return new Match(
                rule.list("tables", TablePattern::new),
                rule.list("users", RuleReader::user),
                rule.list("groups", RuleReader::user),
                rule.list("addresses", AddressRange::parse));
    }

    /** A wildcard or a list in one string would silently match nobody. */
    static String user(String text) {
        if (text.contains("*") || text.contains(",")) {
            throw new IllegalArgumentException(
                    Values.quote(text) + " is not one name; write exact names, and several as a list: [ann, bob]");
        }
        return text;
    }

    static String line(String text, int maxLength) {
        if (text.length() > maxLength) {
            throw new IllegalArgumentException("longer than " + maxLength + " characters; shorten it");
        }
        return text.replaceAll("\\s+", " ");
    }
}
