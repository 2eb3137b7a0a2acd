package io.hmsguard.policy;

import io.hmsguard.config.AddressRange;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** Which calls a rule is about. An empty list asks nothing; of the others, each must have a match. */
public record RuleMatch(
        List<TablePattern> tables, List<String> users, List<String> groups, List<AddressRange> addresses) {
    public boolean matches(TableName table, Caller caller) {
        return covers(table)
                && (users.isEmpty() || users.contains(caller.user()))
                && (groups.isEmpty() || !Collections.disjoint(groups, caller.groups()))
                && (addresses.isEmpty() || addresses.stream().anyMatch(range -> range.contains(caller.address())));
    }

    /** Whether it matches this table for some caller. */
    public boolean covers(TableName table) {
        return tables.isEmpty() || tables.stream().anyMatch(pattern -> pattern.matches(table));
    }

    /** Whether it matches this table whoever asks. */
    public boolean alwaysMatches(TableName table) {
        return covers(table) && users.isEmpty() && groups.isEmpty() && addresses.isEmpty();
    }

    /** For people. */
    public String describe() {
        List<String> parts = new ArrayList<>();
        addPart(parts, "tables ", tables);
        addPart(parts, "users ", users);
        addPart(parts, "groups ", groups);
        addPart(parts, "addresses ", addresses);
        return parts.isEmpty() ? "every call" : String.join("; ", parts);
    }

    private static void addPart(List<String> parts, String label, List<?> values) {
        if (!values.isEmpty()) {
            parts.add(values.stream().map(String::valueOf).collect(Collectors.joining(", ", label, "")));
        }
    }
}
