package io.hmsguard.scheduler;

/** A moving mean of logarithms, which is a plain mean until it has enough samples. */
final class LogMean {
    private static final int SAMPLES = 16;

    /** The least sample is forgotten by a quarter at each later one. */
    private static final double LOG_RISE = Math.log(1.25);

    private int count;
    private double value;
    private double least = Double.MAX_VALUE;

    void add(double sample) {
        count = Math.min(SAMPLES, count + 1);
        value += (sample - value) / count;
        least = Math.min(sample, least + LOG_RISE);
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

    double recentLeast() {
        return least;
    }
}
