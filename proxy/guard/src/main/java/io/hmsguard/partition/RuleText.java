package io.hmsguard.partition;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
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
        if (!canName(table) || !canName(user)) {
            return Optional.empty();
        }
        String address = user.equals(Caller.NO_USER) ? "  addresses: [" + quoted(caller.addressText()) + "]\n" : "";
        return Optional.of("- name: " + name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH)) + "\n"
                + "  tables: [" + quoted(table.withoutCatalog()) + "]\n"
                + "  users: [" + quoted(user) + "]\n"
                + address
                + "  over-limit: pace\n");
    }

    /**
     * Returns a rule that paces this caller on this table above that size, whatever the policy's defaults are. It goes by
     * the caller's address if no rule can name the user.
     */
    static Optional<String> exception(TableName table, Caller caller, long maxPartitions) {
        if (!canName(table)) {
            return Optional.empty();
        }
        boolean byUser = canName(caller.user());
        boolean byAddress = !byUser || caller.user().equals(Caller.NO_USER);
        return Optional.of(
                "- name: " + nameOf(byAddress ? caller.user() + caller.addressText() : caller.user(), table) + "\n"
                        + "  tables: [" + quoted(table.withoutCatalog()) + "]\n"
                        + (byUser ? "  users: [" + quoted(caller.user()) + "]\n" : "")
                        + (byAddress ? "  addresses: [" + quoted(caller.addressText()) + "]\n" : "")
                        + "  max-partitions: " + maxPartitions + "\n"
                        + "  over-limit: pace\n"
                        + "  mode: enforce\n");
    }

    /** Names must differ, in any case of their letters, so one that had to be simplified ends in a hash. */
    private static String nameOf(String caller, TableName table) {
        String name = "allow-" + caller + "-" + table.withoutCatalog();
        if (name.matches("[a-z0-9_.-]{1," + MAX_NAME_LENGTH + "}")) {
            return name;
        }
        return Ascii.truncate(name.replaceAll("[^\\w.]+", "-"), MAX_NAME_LENGTH, "") + "-"
                + Hashing.murmur3_32_fixed().hashUnencodedChars(name);
    }

    static boolean canName(String user) {
        return RuleReader.faultInName(user).isEmpty() && user.equals(user.strip());
    }

    private static boolean canName(TableName table) {
        return table.withoutCatalog().matches("\\w+\\.\\w+");
    }

    /** Returns a YAML string in printable ASCII, which is safe inside a comment too. */
    public static String quoted(String text) {
        return text.chars()
                .mapToObj(c ->
                        c >= ' ' && c <= '~' && c != '"' && c != '\\' ? Character.toString(c) : "\\u%04x".formatted(c))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
