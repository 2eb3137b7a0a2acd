package io.hmsguard.callers;

import io.hmsguard.scheduler.CallerLoad;
import java.util.Locale;

/**
 * One caller's load through one guard. The API uses the components' names, so they must not change.
 *
 * @param share its part of the time that this guard's calls spent in the metastore, from 0 to 1
 * @param guard the guard's host and port; empty outside a fleet
 */
public record CallerRow(
        String user, String address, double share, double callsPerSecond, int running, int waiting, String guard) {
    static CallerRow of(CallerLoad load, String guard) {
        return new CallerRow(
                load.caller().user(),
                load.caller().addressText(),
                load.share(),
                load.callsPerSecond(),
                load.running(),
                load.waiting(),
                guard);
    }

    public String shareText() {
        return share > 0 && share < 0.005 ? "<1%" : String.format(Locale.ROOT, "%.0f%%", 100 * share);
    }

    public String rateText() {
        return String.format(Locale.ROOT, callsPerSecond < 10 ? "%.1f" : "%,.0f", callsPerSecond);
    }
}
