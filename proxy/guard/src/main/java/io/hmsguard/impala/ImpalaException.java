package io.hmsguard.impala;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.util.Arrays;

/** A statement did not succeed, or is not known to have. */
public final class ImpalaException extends IOException {
    private final boolean answered;

    private ImpalaException(String message, boolean answered) {
        super(Ascii.truncate(message.strip(), 1000, "..."));
        this.answered = answered;
    }

    static ImpalaException error(String impalasText) {
        return new ImpalaException(impalasText, true);
    }

    static ImpalaException noAnswer(String why) {
        return new ImpalaException(why, false);
    }

    public boolean isAnswer() {
        return answered;
    }

    /** Returns whether Impala itself answered, with an error that holds one of these texts. */
    public boolean says(String... texts) {
        return answered && Arrays.stream(texts).anyMatch(String.valueOf(getMessage())::contains);
    }
}
