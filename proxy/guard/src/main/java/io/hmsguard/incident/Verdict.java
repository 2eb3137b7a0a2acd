package io.hmsguard.incident;

/** What the guard did with a call. All but {@link #SERVED} make an incident. */
public enum Verdict {
    SERVED("served"),
    REFUSED("refused"),
    /** The call was served only because its rule is in observe mode. */
    WOULD_REFUSE("would be refused"),
    PACED("paced"),
    /** The caller's calls were served, but had to wait. */
    HELD_BACK("held back"),
    /** The calls went on at once, and whole, only because their rule is in observe mode. */
    WOULD_HOLD_BACK("would be held back"),
    /** The call was refused after it had waited for {@code max-wait}. */
    BUSY("busy"),
    /** The call was served although its size was not known. */
    UNCOUNTABLE("uncountable");

    private final String label;

    Verdict(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }
}
