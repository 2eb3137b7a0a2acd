package io.hmsguard.doctor;

import io.hmsguard.config.Values;
import org.apache.commons.lang3.StringUtils;

/** How much a finding matters, the worst first. */
public enum Severity {
    /** Queries fail or give wrong answers. */
    ERROR("error", "errors"),
    /** Some engines or some queries are affected, or will be. */
    WARNING("warning", "warnings"),
    /** Things work, and could work better. */
    ADVICE("suggestion", "suggestions");

    private final String one;
    private final String several;

    Severity(String one, String several) {
        this.one = one;
        this.several = several;
    }

    public String counted(long count) {
        return Values.format(count) + " " + (count == 1 ? one : several);
    }

    public String heading() {
        return this == ADVICE ? "Advice" : StringUtils.capitalize(several);
    }
}
