package io.hmsguard.scheduler;

/** A moving mean of logarithms, which is a plain mean until it has enough samples. */
final class LogMean {
    private static final int SAMPLES = 16;

    private int count;
    private double value;

    void add(double sample) {
        count = Math.min(SAMPLES, count + 1);
        value += (sample - value) / count;
    }

    void shift(double amount) {
        value += amount;
    }

    boolean isEmpty() {
        return count == 0;
    }

    boolean isNew() {
        return count < SAMPLES;
    }

    double value() {
        return value;
    }
}
