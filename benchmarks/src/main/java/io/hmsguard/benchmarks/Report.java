package io.hmsguard.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** A benchmark's output, and whether its targets held. */
final class Report {
    private boolean missed;

    static void progress(String step) {
        System.err.println("... " + step);
    }

    @FormatMethod
    void line(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }

    void atMost(String what, double value, double target) {
        holds(String.format(Locale.ROOT, "%s: %.3g (target: at most %s)", what, value, target), value <= target);
    }

    void atLeast(String what, double value, double target) {
        holds(String.format(Locale.ROOT, "%s: %.2f (target: at least %s)", what, value, target), value >= target);
    }

    void holds(String claim, boolean met) {
        missed |= !met;
        line("%s %s", met ? "met   " : "MISSED", claim);
    }

    int exitStatus() {
        return missed ? 1 : 0;
    }
}
