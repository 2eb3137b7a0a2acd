package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Scratch;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
        name = "dashboard",
        description = "The overview and the incident list, with 1,000,000 incidents against 100,000.")
final class DashboardBenchmark implements Callable<Integer> {
    private static final List<String> PAGES = List.of(
            "/", "/?period=30d", "/incidents", "/incidents?table=risk.t7&outcome=refused", "/incidents?q=user19");
    private static final int WARM_UP_ROUNDS = 100;
    private static final int ROUNDS = 101;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Override
    public Integer call() throws Exception {
        Report report = new Report();
        try (Scratch few = filled(100_000);
                Scratch many = filled(1_000_000);
                Metastore metastore = Metastore.onDerby(HiveVersion.HIVE_4_0);
                GuardProcess small = GuardProcess.start(few.path(), metastore.port(), "");
                GuardProcess large = GuardProcess.start(many.path(), metastore.port(), "")) {
            for (String page : PAGES) {
                Samples withFew = new Samples();
                Samples withMany = new Samples();
                for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
                    (round < 0 ? new Samples() : withFew).time(() -> get(small, page));
                    (round < 0 ? new Samples() : withMany).time(() -> get(large, page));
                }
                String times =
                        String.format(Locale.ROOT, "%s, %.1f ms / %.1f ms", page, withMany.median(), withFew.median());
                report.atMost(times, withMany.median() / withFew.median(), 3);
            }
        }
        return report.exitStatus();
    }

    private static Scratch filled(int incidents) throws IOException {
        Report.progress(String.format(Locale.ROOT, "storing %,d incidents", incidents));
        Scratch folder = Scratch.create("benchmark");
        IncidentHistory.write(folder.path().resolve("state"), incidents);
        return folder;
    }

    private void get(GuardProcess guard, String page) throws IOException, InterruptedException {
        HttpResponse<String> response = http.send(
                HttpRequest.newBuilder(URI.create(guard.adminUrl() + page)).build(),
                HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200 || !response.body().contains("risk.t")) {
            throw new IOException(page + " shows no incidents: status " + response.statusCode());
        }
    }
}
