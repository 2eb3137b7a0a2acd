package io.hmsguard.policy;

import io.hmsguard.config.AddressRange;
import io.hmsguard.config.Caller;
import io.hmsguard.config.PastedCharacters;
import io.hmsguard.config.Values;
import io.hmsguard.config.YamlSection;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads the keys that the rules of all sections have in common. */
public final class RuleReader {
    private static final int MAX_NAME_LENGTH = 100;
    private static final Pattern QUOTES = Pattern.compile("[`\"]|^'|'$");
    private static final Pattern NOT_ONE_NAME = Pattern.compile("[*?,;|^\\[\\]{}]|\\.\\+$|^[(!]");

    /** User and group names from LDAP can have any letters, and plain spaces and punctuation. */
    private static final Pattern NOT_IN_A_NAME = Pattern.compile("[^ -~\\p{L}\\p{M}\\p{N}]");

    private RuleReader() {}

    /** Reads the rule's name, and adds it to the names that are taken. */
    static String name(YamlSection rule, Set<String> taken) {
        Optional<String> name = rule.prose("name", text -> line(text, MAX_NAME_LENGTH));
        if (!rule.has("name")) {
            rule.problem("name", "missing; refusals and the dashboard show a rule by its name");
        } else if (name.isPresent() && !taken.add(name.get().toLowerCase(Locale.ROOT))) {
            rule.problem("name", Values.quote(name.get()) + " is taken; choose another");
        }
        return name.orElse("");
    }

    static Optional<Instant> expires(YamlSection rule) {
        return rule.optional("expires", text -> {
            try {
                return OffsetDateTime.parse(text.replaceFirst(" ", "T")).toInstant();
            } catch (DateTimeParseException e) {
                throw new IllegalArgumentException(
                        Values.quote(text)
                                + " is not a time with a zone; write it like 2027-01-31T18:00Z or 2027-01-31T19:00+01:00",
                        e);
            }
        });
    }

    public static RuleMatch match(YamlSection rule) {
        return new RuleMatch(
                rule.list("tables", TablePattern::new),
                rule.list("users", RuleReader::user),
                rule.list("groups", RuleReader::user),
                rule.list("addresses", AddressRange::parse));
    }

    /** Checks the name of a user or group. A wildcard, or a list in one string, would silently match nobody. */
    public static String user(String text) {
        Optional<String> fault = faultInName(text);
        if (fault.isPresent()) {
            throw new IllegalArgumentException(Values.quote(text) + " " + fault.get());
        }
        return text;
    }

    public static Optional<String> faultInName(String text) {
        if (QUOTES.matcher(text).find()) {
            return Optional.of("has quotes inside it, which no name has; remove them");
        } else if (NOT_ONE_NAME.matcher(text).find() && !text.equals(Caller.NO_USER)) {
            return Optional.of("is not one name; write exact names, and several as a list: [ann, bob]");
        }
        return PastedCharacters.firstIn(text, NOT_IN_A_NAME)
                .map(name -> "has the character " + name + "; type it anew");
    }

    public static String line(String text, int maxLength) {
        if (text.length() > maxLength) {
            throw new IllegalArgumentException("longer than " + maxLength + " characters; shorten it");
        }
        return text.replaceAll("\\s+", " ");
    }
}
