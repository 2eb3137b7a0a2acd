package io.hmsguard.metrics;

import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import io.prometheus.client.dropwizard.DropwizardExports;
import io.prometheus.client.exporter.common.TextFormat;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The metrics in Prometheus's text form. */
public final class PrometheusExport {
    public static final String CONTENT_TYPE = TextFormat.CONTENT_TYPE_004;

    private final Metrics metrics;
    private final DropwizardExports exports;

    public PrometheusExport(Metrics metrics) {
        this.metrics = metrics;
        this.exports = new DropwizardExports(metrics.registry(), this::sample);
    }

    public String render() throws IOException {
        List<MetricFamilySamples> families = exports.collect().stream()
                .map(this::withHelp)
                .sorted(Comparator.comparing(family -> family.name))
                .toList();
        StringWriter text = new StringWriter();
        TextFormat.write004(text, Collections.enumeration(families));
        return text.toString();
    }

    private Sample sample(
            String registryName,
            @Nullable String suffix,
            @Nullable List<String> names,
            @Nullable List<String> values,
            double value) {
        Metrics.Series series = metrics.series(registryName);
        return new Sample(
                series.metric().baseName() + Objects.requireNonNullElse(suffix, ""),
                concat(series.metric().labels(), names),
                concat(series.labels(), values),
                value);
    }

    private static List<String> concat(List<String> first, @Nullable List<String> second) {
        return second == null
                ? first
                : Stream.concat(first.stream(), second.stream()).toList();
    }

    private MetricFamilySamples withHelp(MetricFamilySamples family) {
        String help = metrics.all()
                .filter(metric -> metric.baseName().equals(family.name))
                .map(Metric::help)
                .findFirst()
                .orElse(family.help);
        return new MetricFamilySamples(family.name, family.type, help, family.samples);
    }
}
