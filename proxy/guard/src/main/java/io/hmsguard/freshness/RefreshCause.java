package io.hmsguard.freshness;

import com.google.common.base.Enums;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Why a statement was queued. The names are stored. */
public enum RefreshCause {
    ROLL("a new file"),
    FILES("changed or removed files"),
    WRITE("a write through the guard"),
    METASTORE("a change found in the metastore"),
    SCHEMA("an overwritten schema file"),
    CATCH_UP("files from just before the rule"),
    RECOVERY("writes that a stopped guard may have lost"),
    PROBE("a test of whether Impala has loaded the table"),
    /** The work was queued by a release that stored no cause. */
    UNKNOWN("");

    private final String label;

    RefreshCause(String label) {
        this.label = label;
    }

    static RefreshCause stored(String name) {
        return Enums.getIfPresent(RefreshCause.class, name).or(UNKNOWN);
    }

    static String describe(Stream<RefreshCause> causes) {
        return causes.filter(cause -> cause != UNKNOWN)
                .distinct()
                .sorted()
                .map(cause -> cause.label)
                .collect(Collectors.joining(", "));
    }
}
