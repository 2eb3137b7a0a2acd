package io.hmsguard.split;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds by trial whether one listing is fetched cheaper in small calls or in large ones. No size is right everywhere.
 * Past some number of names, which depends on its statistics, the metastore's database stops looking each name up and
 * reads the whole table for every call. Small calls win if they stay below that number, and large ones if they do not.
 */
final class CallSizer {
    /** The most names in a large call. */
    static final int LARGE = 1000;

    /** The first calls meet cold caches, and a short listing is not worth a trial. */
    static final int WARM_UP_CALLS = 10;
    /** Of each size, in turns, so that both meet the same load. */
    static final int TRIAL_CALLS = 5;

    private enum Choice {
        OPEN,
        SMALL,
        LARGE
    }

    private final List<Double> smallCosts = new ArrayList<>();
    private final List<Double> largeCosts = new ArrayList<>();
    private Choice choice = Choice.OPEN;
    private int calls;

    boolean nextIsLarge() {
        return choice == Choice.OPEN ? largeCosts.size() < smallCosts.size() : choice == Choice.LARGE;
    }

    void record(int names, long nanos) {
        if (choice != Choice.OPEN || ++calls <= WARM_UP_CALLS) {
            return;
        }
        (nextIsLarge() ? largeCosts : smallCosts).add((double) nanos / names);
        if (largeCosts.size() == TRIAL_CALLS) {
            choice = median(largeCosts) < median(smallCosts) ? Choice.LARGE : Choice.SMALL;
        }
    }

    void keepSmall() {
        choice = Choice.SMALL;
    }

    private static double median(List<Double> costs) {
        return Quantiles.median().compute(costs);
    }
}
