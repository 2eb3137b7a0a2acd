package io.hmsguard.incident;

import com.google.common.base.Ascii;
import io.hmsguard.config.Caller;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.TableName;
import java.util.List;

/**
 * The call that caused an incident, and what the guard decided about it.
 *
 * @param selection the filter or partial spec, where it is readable
 * @param reason the explanation that a refusal gives
 */
public record IncidentDetails(
        Caller caller,
        TableName table,
        String rule,
        Verdict verdict,
        Cause cause,
        String method,
        ListingUnit unit,
        String selection,
        Count size,
        long limit,
        List<String> keys,
        String reason) {

    private static final int MAX_TEXT_LENGTH = 2000;

    public IncidentDetails {
        selection = Ascii.truncate(selection, MAX_TEXT_LENGTH, "...");
        reason = Ascii.truncate(reason, MAX_TEXT_LENGTH, "...");
    }

    /** Describes a call that was judged by who made it or by what it does, and not by its size. */
    public static IncidentDetails withoutSize(
            Caller caller,
            TableName table,
            String rule,
            Verdict verdict,
            Cause cause,
            String method,
            String selection,
            String reason) {
        return new IncidentDetails(
                caller,
                table,
                rule,
                verdict,
                cause,
                method,
                ListingUnit.PARTITIONS,
                selection,
                Count.UNKNOWN,
                Values.UNLIMITED,
                List.of(),
                reason);
    }

    IncidentDetails withSize(Count measured) {
        return new IncidentDetails(
                caller, table, rule, verdict, cause, method, unit, selection, measured, limit, keys, reason);
    }
}
