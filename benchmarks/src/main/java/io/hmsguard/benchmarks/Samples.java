package io.hmsguard.benchmarks;

import java.util.ArrayList;
import java.util.List;

/** Measurements of one thing. */
final class Samples {
    /** Something to time. */
    interface Action {
        void run() throws Exception;
    }

    private final List<Double> values = new ArrayList<>();

    synchronized void add(double value) {
        values.add(value);
    }

    /** Adds the milliseconds that the action takes. */
    void time(Action action) throws Exception {
        long start = System.nanoTime();
        action.run();
        add((System.nanoTime() - start) / 1e6);
    }

    static Samples timing(int times, Action action) throws Exception {
        Samples samples = new Samples();
        for (int i = 0; i < times; i++) {
            samples.time(action);
        }
        return samples;
    }

    synchronized int size() {
        return values.size();
    }

    double median() {
        return percentile(50);
    }

    /** By nearest rank. */
    synchronized double percentile(double percent) {
        List<Double> sorted = values.stream().sorted().toList();
        return sorted.isEmpty() ? Double.NaN : sorted.get((int) Math.ceil(percent / 100 * sorted.size()) - 1);
    }
}
