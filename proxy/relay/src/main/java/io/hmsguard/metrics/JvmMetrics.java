package io.hmsguard.metrics;

import com.codahale.metrics.jmx.JmxReporter;
import java.io.Closeable;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/** Registers the JVM's own gauges, and publishes all metrics over JMX. */
public final class JvmMetrics {
    public static final Metric JVM_HEAP_USED_BYTES = Metric.of("jvm_heap_used_bytes", "Heap in use.");
    public static final Metric JVM_HEAP_MAX_BYTES = Metric.of("jvm_heap_max_bytes", "Largest heap allowed.");
    public static final Metric JVM_DIRECT_BYTES = Metric.of("jvm_direct_bytes", "Memory in direct buffers.");
    public static final Metric JVM_GC_SECONDS =
            Metric.of("jvm_gc_seconds", "Time spent collecting garbage since the start.");
    public static final Metric JVM_THREADS = Metric.of("jvm_threads", "Live threads.");
    public static final Metric JVM_UPTIME_SECONDS = Metric.of("jvm_uptime_seconds", "Time since the start.");

    private JvmMetrics() {}

    public static void register(Metrics metrics) {
        Runtime runtime = Runtime.getRuntime();
        metrics.gauge(JVM_HEAP_USED_BYTES, () -> runtime.totalMemory() - runtime.freeMemory());
        metrics.gauge(JVM_HEAP_MAX_BYTES, runtime::maxMemory);
        metrics.gauge(
                JVM_DIRECT_BYTES,
                () -> ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                        .mapToLong(BufferPoolMXBean::getMemoryUsed)
                        .sum());
        metrics.gauge(
                JVM_GC_SECONDS,
                () -> ManagementFactory.getGarbageCollectorMXBeans().stream()
                                .mapToLong(GarbageCollectorMXBean::getCollectionTime)
                                .sum()
                        / 1000.0);
        metrics.gauge(JVM_THREADS, () -> ManagementFactory.getThreadMXBean().getThreadCount());
        metrics.gauge(
                JVM_UPTIME_SECONDS, () -> ManagementFactory.getRuntimeMXBean().getUptime() / 1000.0);
    }

    /** Shows every metric as an MBean in the domain {@code hms-guard}, until closed. It opens no port. */
    public static Closeable publishOverJmx(Metrics metrics) {
        JmxReporter reporter = JmxReporter.forRegistry(metrics.registry())
                .inDomain("hms-guard")
                .build();
        reporter.start();
        return reporter;
    }
}
