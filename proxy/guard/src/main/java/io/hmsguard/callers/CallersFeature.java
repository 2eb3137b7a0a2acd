package io.hmsguard.callers;

import com.google.common.base.Suppliers;
import io.hmsguard.feature.BackgroundTasks;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.Templates;
import io.hmsguard.scheduler.CallerLoad;
import io.hmsguard.store.StateStore;
import io.javalin.config.RoutesConfig;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.net.NetUtils;
import org.jspecify.annotations.Nullable;

/** The feature that shows who loads the metastore now. */
public final class CallersFeature implements Feature {
    private static final int MAX_ROWS = 200;

    /**
     * The heaviest callers.
     *
     * @param complete false in a fleet while the other guards' callers cannot be read
     */
    public record CallerList(List<CallerRow> callers, boolean complete) {}

    private final Supplier<List<CallerLoad>> loads;
    private final @Nullable FleetCallers fleet;
    private final Supplier<String> guard;

    /** The loads come heaviest first. */
    public CallersFeature(Supplier<List<CallerLoad>> loads, int port, StateStore store, InstantSource clock) {
        this.loads = loads;
        this.fleet = store.isShared() ? new FleetCallers(store, clock) : null;
        this.guard = Suppliers.memoize(() -> store.isShared() ? NetUtils.getLocalHostname() + ":" + port : "");
    }

    @Override
    public void scheduleTasks(BackgroundTasks tasks) {
        FleetCallers shared = fleet;
        if (shared != null) {
            tasks.repeat("callers", Duration.ofSeconds(1), () -> shared.exchange(own()));
        }
    }

    @Override
    public List<NavigationLink> navigation() {
        return List.of(new NavigationLink("Callers", "/callers"));
    }

    @Override
    public void addRoutes(RoutesConfig routes, PageWriter pages) {
        routes.get("/api/v1/callers", request -> request.json(list()));
        routes.get(
                "/callers",
                request -> pages.write(
                        request,
                        "Callers",
                        Templates.fill("callers/callers", Map.of("list", list(), "inFleet", fleet != null))));
    }

    private List<CallerRow> own() {
        return loads.get().stream()
                .filter(CallersFeature::isRecent)
                .limit(MAX_ROWS)
                .map(load -> CallerRow.of(load, guard.get()))
                .toList();
    }

    /** The figures fade over time, and a caller is left out once all of them would show as zero. */
    private static boolean isRecent(CallerLoad load) {
        return load.running() + load.waiting() > 0 || load.callsPerSecond() >= 0.05 || load.share() >= 0.005;
    }

    private CallerList list() {
        Optional<List<CallerRow>> others = fleet == null ? Optional.empty() : fleet.others();
        if (others.isEmpty()) {
            return new CallerList(own(), fleet == null);
        }
        return new CallerList(
                Stream.concat(own().stream(), others.get().stream())
                        .sorted(Comparator.comparingDouble(CallerRow::share).reversed())
                        .limit(MAX_ROWS)
                        .toList(),
                true);
    }
}
