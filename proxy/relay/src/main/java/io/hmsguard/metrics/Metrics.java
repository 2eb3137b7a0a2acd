package io.hmsguard.metrics;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.LockFreeExponentiallyDecayingReservoir;
import com.codahale.metrics.Meter;
import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.Timer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Dropwizard metrics with labels. A label is a string, or an enum constant, which is written in lower case. */
public final class Metrics {
    /** One time series. */
    record Series(Metric metric, List<String> labels) {}

    private record SeriesKey(Metric metric, List<Object> labels) {}

    /** This cache saves building a metric's name on every call. */
    private final Map<SeriesKey, Meter> counters = new ConcurrentHashMap<>();

    private final MetricRegistry registry = new MetricRegistry();
    private final Map<String, Series> seriesByName = new ConcurrentHashMap<>();

    public Meter counter(Metric metric, Object... labels) {
        return counters.computeIfAbsent(
                new SeriesKey(metric, List.of(labels)), key -> registry.meter(register(metric, labels)));
    }

    /** Registers a counter without labels that its owner created. */
    void share(Metric metric, Meter counter) {
        registry.register(register(metric), counter);
    }

    /** Makes each of a counter's series exist from the start, so that an alert sees its first increase. */
    public void declare(Metric metric, Object[] labelValues) {
        Arrays.stream(labelValues).forEach(value -> counter(metric, value));
    }

    public Timer timer(Metric metric, Object... labels) {
        return registry.timer(
                register(metric, labels),
                () -> new Timer(LockFreeExponentiallyDecayingReservoir.builder().build()));
    }

    public void declareTimers(Metric metric, Object[] labelValues) {
        Arrays.stream(labelValues).forEach(value -> timer(metric, value));
    }

    /** Returns a timer's series, by the value of its one label. */
    public Map<String, Timer> timers(Metric metric) {
        return registry.getTimers((name, timer) -> series(name).metric.equals(metric)).entrySet().stream()
                .collect(Collectors.toMap(entry -> series(entry.getKey()).labels.get(0), Map.Entry::getValue));
    }

    public void gauge(Metric metric, DoubleSupplier value) {
        registry.<Gauge<Double>>register(register(metric), value::getAsDouble);
    }

    public double gaugeValue(Metric metric) {
        Gauge<?> gauge = registry.getGauges().get(metric.baseName());
        return gauge != null && gauge.getValue() instanceof Double value ? value : Double.NaN;
    }

    private String register(Metric metric, Object... labels) {
        List<String> values = Arrays.stream(labels).map(Metrics::label).toList();
        String name = MetricRegistry.name(metric.baseName(), values.toArray(String[]::new));
        seriesByName.putIfAbsent(name, new Series(metric, values));
        return name;
    }

    private static String label(Object value) {
        return value instanceof Enum<?> constant ? constant.name().toLowerCase(Locale.ROOT) : value.toString();
    }

    Stream<Metric> all() {
        return seriesByName.values().stream().map(Series::metric);
    }

    MetricRegistry registry() {
        return registry;
    }

    Series series(String registryName) {
        return Objects.requireNonNull(seriesByName.get(registryName));
    }
}
