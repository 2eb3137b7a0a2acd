package io.hmsguard.benchmarks;

import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The benchmarks. Each compares within one run, and exits with 1 if a target is missed. */
@Command(
        name = "benchmarks/run",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        subcommands = {
            RelayBenchmark.class,
            RefusalBenchmark.class,
            ScaleBenchmark.class,
            OutageBenchmark.class,
            OverloadBenchmark.class,
            CacheBenchmark.class,
            FootprintBenchmark.class,
            DashboardBenchmark.class,
            SchemaBenchmark.class,
            FreshnessBenchmark.class,
            StoreCostBenchmark.class,
            DoctorBenchmark.class,
            FaultsBenchmark.class
        })
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Benchmarks())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExitCodeExceptionMapper(failure -> 2)
                .execute(args));
    }
}
