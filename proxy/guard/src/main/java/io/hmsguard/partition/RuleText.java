package io.hmsguard.partition;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.RuleReader;
import java.util.Optional;
import java.util.stream.Collectors;

/** Writes policy rules as YAML. Names come from clients, so they are quoted and cannot add keys. */
public final class RuleText {
    private static final int MAX_NAME_LENGTH = 60;

    private RuleText() {}

    /** Returns a rule that paces this caller on this table, or nothing if no rule can name them exactly. */
    public static Optional<String> pacing(String name, TableName table, Caller caller) {
        String user = caller.user();
        if (!table.withoutCatalog().matches("\\w+\\.\\w+")
                || RuleReader.faultInName(user).isPresent()
                || !user.equals(user.strip())) {
            return Optional.empty();
        }
        String address = user.equals(Caller.NO_USER) ? "  addresses: [" + quoted(caller.addressText()) + "]\n" : "";
        return Optional.of("- name: " + name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH)) + "\n"
                + "  tables: [" + quoted(table.withoutCatalog()) + "]\n"
                + "  users: [" + quoted(user) + "]\n"
                + address
                + "  over-limit: pace\n");
    }

    /** Returns a YAML string in printable ASCII, which is safe inside a comment too. */
    public static String quoted(String text) {
        return text.chars()
                .mapToObj(c ->
                        c >= ' ' && c <= '~' && c != '"' && c != '\\' ? Character.toString(c) : "\\u%04x".formatted(c))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
