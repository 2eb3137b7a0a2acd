package io.hmsguard.incident;

/** What the guard did with a call. All but {@link #SERVED} make an incident. */
public enum Verdict {
    SERVED("served"),
    REFUSED("refused"),
    /** Served, because the rule is only observed. */
    WOULD_REFUSE("would be refused"),
    PACED("paced"),
    /** Refused for lack of room under {@code max-in-flight}. */
    BUSY("busy"),
    /** Served without its size being known. */
    UNCOUNTABLE("uncountable");

    private final String label;

    Verdict(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }
}
