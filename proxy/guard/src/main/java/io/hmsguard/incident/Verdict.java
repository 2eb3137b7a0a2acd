package io.hmsguard.incident;

/** What the guard did with a call. All but {@link #SERVED} make an incident. */
public enum Verdict {
    SERVED("served"),
    REFUSED("refused"),
    /** The call was served only because its rule is in observe mode. */
    WOULD_REFUSE("would be refused"),
    PACED("paced"),
    /** The call was refused for lack of room under {@code max-in-flight}. */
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
