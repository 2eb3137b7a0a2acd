package io.hmsguard.sandbox.child;

import java.io.PrintWriter;
import java.io.StringWriter;

final class Failures {
    private Failures() {}

    static String describe(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
