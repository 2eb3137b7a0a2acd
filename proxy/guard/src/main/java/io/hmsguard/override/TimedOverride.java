package io.hmsguard.override;

import com.google.common.base.Strings;
import io.hmsguard.config.Values;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A block or an exception that holds for a stated time.
 *
 * @param endedBy empty unless someone ended it early
 */
public record TimedOverride(
        String id,
        OverrideAction action,
        OverrideScope scope,
        String reason,
        Instant created,
        String createdBy,
        Instant expires,
        @Nullable Instant ended,
        String endedBy) {
    /** The names are stored. */
    public enum OverrideAction {
        /** The calls are refused. */
        BLOCK,
        /** Partition listings over the limit are paced, and not refused. */
        ALLOW
    }

    public boolean isInForceAt(Instant now) {
        return ended == null && now.isBefore(expires);
    }

    public boolean blocks() {
        return action == OverrideAction.BLOCK;
    }

    /** Returns when it ends or has ended. */
    public Instant end() {
        return ended == null ? expires : ended;
    }

    TimedOverride endedAt(Instant time, String by) {
        return new TimedOverride(id, action, scope, reason, created, createdBy, expires, time, by);
    }

    /** The API and the audit log use these names, so they must not change. */
    Map<String, @Nullable Object> fields(Instant now) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("id", id);
        fields.put("action", Values.format(action));
        fields.put("user", Strings.emptyToNull(scope.user()));
        fields.put("address", Strings.emptyToNull(scope.address()));
        fields.put("table", Strings.emptyToNull(scope.table()));
        fields.put("reason", reason);
        fields.put("state", isInForceAt(now) ? "in-force" : endedBy.isEmpty() ? "expired" : "ended");
        fields.put("created", created.toString());
        fields.put("createdBy", createdBy);
        fields.put("expires", expires.toString());
        fields.put("ended", isInForceAt(now) ? null : end().toString());
        fields.put("endedBy", Strings.emptyToNull(endedBy));
        return fields;
    }
}
