package io.hmsguard.change;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.hmsguard.config.Caller;
import io.hmsguard.config.Values;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One DDL call, or the sum of several like it.
 *
 * @param table the table's or the database's name; empty for what lies outside any, such as a role
 * @param secondName the new name in a rename, or the table that receives exchanged partitions; else empty
 * @param reason the error of the guard or the metastore, if there was one
 * @param partitions how many partitions the calls named
 */
public record Change(
        String id,
        Instant first,
        Instant last,
        Caller caller,
        String method,
        String table,
        String secondName,
        String detail,
        ChangeOutcome outcome,
        String reason,
        long calls,
        long partitions) {
    private static final int MAX_TEXT_LENGTH = 600;
    private static final Pattern INCIDENT = Pattern.compile("\\[incident (\\w+)]$");

    /** How a call ended. The names are stored. */
    public enum ChangeOutcome {
        PASSED,
        /** The guard refused the call. */
        DENIED,
        /** The metastore answered with an error. */
        FAILED,
        /** No reply has come: the call is running, or its connection or its guard was lost. */
        UNKNOWN
    }

    public Change {
        table = Ascii.truncate(table, MAX_TEXT_LENGTH, "...");
        secondName = Ascii.truncate(secondName, MAX_TEXT_LENGTH, "...");
        detail = Ascii.truncate(detail, MAX_TEXT_LENGTH, "...");
    }

    Change ended(ChangeOutcome how, String why) {
        return new Change(id, first, last, caller, method, table, secondName, detail, how, why, calls, partitions);
    }

    Change plus(Change later) {
        String details = detail.isEmpty() || detail.contains(later.detail) ? detail : detail + ", " + later.detail;
        return new Change(
                id,
                first,
                later.last,
                caller,
                method,
                table,
                secondName,
                details,
                outcome,
                reason,
                calls + later.calls,
                partitions + later.partitions);
    }

    /** Returns the id of the incident that the guard's refusal names, or an empty string. */
    public String incident() {
        Matcher id = INCIDENT.matcher(reason);
        return outcome == ChangeOutcome.DENIED && id.find() ? id.group(1) : "";
    }

    /** The API and the audit log use these names, so they must not change. */
    Map<String, @Nullable Object> fields() {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("time", last.toString());
        fields.put("firstTime", first.toString());
        fields.put("user", caller.user());
        fields.put(
                "identity",
                caller.authenticated() ? "authenticated" : caller.user().equals(Caller.NO_USER) ? "none" : "claimed");
        fields.put("address", caller.addressText());
        fields.put("method", method);
        fields.put("table", table);
        fields.put("to", Strings.emptyToNull(secondName));
        fields.put("detail", detail);
        fields.put("outcome", Values.format(outcome));
        fields.put("reason", reason);
        fields.put("incident", Strings.emptyToNull(incident()));
        fields.put("calls", calls);
        fields.put("partitions", partitions);
        return fields;
    }
}
