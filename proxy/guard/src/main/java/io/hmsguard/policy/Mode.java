package io.hmsguard.policy;

import io.hmsguard.config.Values;
import io.hmsguard.config.YamlSection;
import java.util.Optional;

/** Whether the guard carries out a rule's decisions, or only records them. */
public enum Mode {
    ENFORCE,
    OBSERVE;

    /** Returns the mode that these keys set themselves, if any. */
    public static Optional<Mode> read(YamlSection keys) {
        return keys.optional("mode", Values.oneOf(Mode.class));
    }
}
