package io.hmsguard.benchmarks;

import com.google.common.net.HostAndPort;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Haproxy;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "relay", description = "Direct, HAProxy and the guard, against a server that replays recorded replies.")
final class RelayBenchmark implements Callable<Integer> {
    private static final SampleTable TABLE = SampleTable.of("trades", 80, 250);
    private static final int WARM_UP_ROUNDS = 4;

    @Option(
            names = "--peer",
            paramLabel = "NAME=HOST:PORT",
            description = "Another proxy on loopback, which you have pointed at --replay-port.")
    Map<String, String> peers = new LinkedHashMap<>();

    @Option(
            names = "--replay-port",
            description = "The replay server's port (default: 19083 with a peer, else a free one).")
    int replayPort;

    @Option(names = "--rounds", description = "Counted rounds (default: 9).")
    int rounds = 9;

    @Override
    public Integer call() throws Exception {
        Map<String, Integer> peerPorts = new LinkedHashMap<>();
        for (Map.Entry<String, String> peer : peers.entrySet()) {
            HostAndPort address = HostAndPort.fromString(peer.getValue());
            if (!address.hasPort() || !Set.of("127.0.0.1", "localhost").contains(address.getHost())) {
                System.err.println(
                        "--peer " + peer.getKey() + ": write 127.0.0.1:PORT. The replay server is on loopback only.");
                return 2;
            }
            peerPorts.put(peer.getKey(), address.getPort());
        }
        try (Warehouse warehouse = new Warehouse(TABLE);
                Metastore metastore = warehouse.startMetastore(Map.of());
                ReplayServer replay = new ReplayServer(
                        replayPort == 0 && !peers.isEmpty() ? 19083 : replayPort, metastore.port(), Duration.ZERO);
                Haproxy haproxy = Haproxy.start(warehouse.newFolder(), replay.port(), "");
                GuardProcess guard = GuardProcess.withPolicy(
                        warehouse.newFolder(), replay.port(), "", "version: 1\npartitions: {max-partitions: 25000}")) {
            List<RelayTarget> targets = new ArrayList<>(List.of(
                    new RelayTarget("direct", replay.port(), TABLE),
                    new RelayTarget("haproxy", haproxy.port(), TABLE),
                    new RelayTarget("hms-guard", guard.port(), TABLE)));
            for (Map.Entry<String, Integer> peer : peerPorts.entrySet()) {
                targets.add(new RelayTarget(peer.getKey(), peer.getValue(), TABLE));
            }
            measure(targets);
            return report(targets);
        }
    }

    private void measure(List<RelayTarget> targets) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(RelayTarget.CONNECTIONS);
        List<RelayTarget> order = new ArrayList<>(targets);
        for (int round = 1 - WARM_UP_ROUNDS; round <= rounds; round++) {
            Report.progress(round < 1 ? "warming up" : "round " + round + " of " + rounds);
            for (RelayTarget target : order) {
                target.runRound(threads, round >= 1);
            }
            Collections.rotate(order, 1);
        }
        threads.shutdown();
    }

    private static int report(List<RelayTarget> targets) {
        Report report = new Report();
        String large = "%.1f MB reply".formatted(targets.get(0).largeReplyBytes() / 1e6);
        report.line("%-12s %10s %12s %15s %16s %12s", "", "calls/s", "latency", large, "connect + call", "listings/s");
        for (RelayTarget target : targets) {
            report.line(
                    "%-12s %,10.0f %9.0f us %12.1f ms %13.2f ms %,12.0f",
                    target.name,
                    target.callsPerSecond.median(),
                    1000 * target.latencyMillis.median(),
                    target.largeReplyMillis.median(),
                    target.connectMillis.median(),
                    target.listingsPerSecond.median());
        }
        report.atLeast("calls per second, guard / HAProxy", ratio(targets, target -> target.callsPerSecond), 0.75);
        report.atMost("median latency, guard / HAProxy", ratio(targets, target -> target.latencyMillis), 1.15);
        report.atMost(
                "20,000-partition reply, guard / HAProxy", ratio(targets, target -> target.largeReplyMillis), 1.3);
        report.atMost("connect plus first call, guard / HAProxy", ratio(targets, target -> target.connectMillis), 1.5);
        return report.exitStatus();
    }

    private static double ratio(List<RelayTarget> targets, Function<RelayTarget, Samples> measure) {
        return measure.apply(targets.get(2)).median()
                / measure.apply(targets.get(1)).median();
    }
}
