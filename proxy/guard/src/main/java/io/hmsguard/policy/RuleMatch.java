package io.hmsguard.policy;

import io.hmsguard.config.AddressRange;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The calls that a rule applies to. A call must match one item of every list that is not empty.
 *
 * @param expires when {@link RuleSet} drops the rule; null if it never does
 */
public record RuleMatch(
        List<TablePattern> tables,
        List<String> users,
        List<String> groups,
        List<AddressRange> addresses,
        @Nullable Instant expires) {
    static final RuleMatch EVERY_CALL = ofTables(List.of());

    public RuleMatch(List<TablePattern> tables, List<String> users, List<String> groups, List<AddressRange> addresses) {
        this(tables, users, groups, addresses, null);
    }

    RuleMatch until(Instant end) {
        return new RuleMatch(tables, users, groups, addresses, end);
    }

    public static RuleMatch ofTables(List<TablePattern> tables) {
        return new RuleMatch(tables, List.of(), List.of(), List.of());
    }

    public boolean matches(TableName table, Caller caller) {
        return covers(table) && matchesCaller(caller);
    }

    public boolean coversSomeTableOf(String database) {
        return tables.isEmpty() || tables.stream().anyMatch(pattern -> pattern.mayMatchIn(database));
    }

    /** Returns whether the rule matches this caller on some table. */
    public boolean matchesCaller(Caller caller) {
        return (users.isEmpty() || users.contains(caller.user()))
                && (groups.isEmpty() || !Collections.disjoint(groups, caller.groups()))
                && (addresses.isEmpty() || addresses.stream().anyMatch(range -> range.contains(caller.address())));
    }

    /** Returns whether the rule matches this table for some caller. */
    public boolean covers(TableName table) {
        return tables.isEmpty() || tables.stream().anyMatch(pattern -> pattern.matches(table));
    }

    /** Returns whether the rule matches this table for every caller. */
    public boolean alwaysMatches(TableName table) {
        return covers(table) && users.isEmpty() && groups.isEmpty() && addresses.isEmpty();
    }

    public String describe() {
        List<String> parts = new ArrayList<>();
        addPart(parts, "tables ", tables);
        addPart(parts, "users ", users);
        addPart(parts, "groups ", groups);
        addPart(parts, "addresses ", addresses);
        return (parts.isEmpty() ? "every call" : String.join("; ", parts))
                + (expires == null ? "" : "; until " + expires);
    }

    private static void addPart(List<String> parts, String label, List<?> values) {
        if (!values.isEmpty()) {
            parts.add(values.stream().map(String::valueOf).collect(Collectors.joining(", ", label, "")));
        }
    }
}
