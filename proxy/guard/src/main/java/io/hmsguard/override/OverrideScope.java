package io.hmsguard.override;

import io.hmsguard.config.AddressRange;
import io.hmsguard.config.Caller;
import io.hmsguard.policy.RuleMatch;
import io.hmsguard.policy.TablePattern;
import java.util.List;

/** Whom and what an override is for. A call must match every part that is not empty. */
public record OverrideScope(String user, String address, String table, RuleMatch match) {
    /** Throws {@link IllegalArgumentException} for a bad address or table pattern. */
    public static OverrideScope of(String user, String address, String table) {
        return new OverrideScope(
                user,
                address,
                table,
                new RuleMatch(
                        table.isEmpty() ? List.of() : List.of(new TablePattern(table)),
                        user.isEmpty() ? List.of() : List.of(user),
                        List.of(),
                        address.isEmpty() ? List.of() : List.of(AddressRange.parse(address))));
    }

    /** Spaces around a name do not count, since nobody can see them on a page. */
    boolean includes(Caller caller) {
        return match.matchesCaller(new Caller(caller.user().strip(), caller.address()));
    }

    /** Returns text such as "user ann at 192.0.2.7 on risk.trades". */
    public String describe() {
        return (user.isEmpty() ? "everyone" : "user " + user)
                + (address.isEmpty() ? "" : " at " + address)
                + (table.isEmpty() ? "" : " on " + table);
    }
}
