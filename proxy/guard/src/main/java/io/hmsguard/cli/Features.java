package io.hmsguard.cli;

import io.hmsguard.cache.CacheFeature;
import io.hmsguard.cache.CachePolicy;
import io.hmsguard.callers.CallersFeature;
import io.hmsguard.change.ChangesFeature;
import io.hmsguard.compat.CompatFeature;
import io.hmsguard.config.ConfigException;
import io.hmsguard.feature.Feature;
import io.hmsguard.freshness.FreshnessFeature;
import io.hmsguard.freshness.FreshnessPolicy;
import io.hmsguard.load.LoadFeature;
import io.hmsguard.load.LoadPolicy;
import io.hmsguard.notify.NotifyFeature;
import io.hmsguard.override.OverridesFeature;
import io.hmsguard.partition.PartitionFeature;
import io.hmsguard.partition.PartitionPolicy;
import io.hmsguard.policy.PolicyReader;
import io.hmsguard.policy.PolicySection;
import io.hmsguard.schema.SchemaFeature;
import io.hmsguard.schema.SchemaPolicy;
import io.hmsguard.writes.WritesFeature;
import io.hmsguard.writes.WritesPolicy;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The list of features, which the guard and every command that reads a policy use. */
public final class Features {
    /**
     * One feature's policy section, if it has one, and its construction.
     */
    record Registration(@Nullable PolicySection<?> section, FeatureConstructor constructor) {
        int position() {
            return section == null ? Integer.MAX_VALUE : section.position();
        }
    }

    /** Passes a feature the parts of the guard that it uses, since no feature may see the guard itself. */
    interface FeatureConstructor {
        Feature construct(Guard guard) throws ConfigException;
    }

    /**
     * A call passes the features' filters in this order. Changes come first, to see every refusal, and then blocks, so
     * that a blocked call never waits. Load control comes next, to hold a caller back before any probe,
     * and last, to cost the call as it is sent. Freshness follows the features that may refuse a write, so that it sees
     * only the writes that reach the metastore. The cache follows every filter that judges a call.
     */
    static final List<Registration> ALL = List.of(
            new Registration(
                    null,
                    guard -> new CallersFeature(
                            guard.scheduler::callers, guard.settings.listen().getPort(), guard.store, guard.clock)),
            new Registration(
                    null,
                    guard -> new ChangesFeature(
                            guard.settings.incidents(), guard.store, guard.auditLog, guard.metrics, guard.clock)),
            new Registration(
                    null,
                    guard -> new OverridesFeature(
                            guard.settings.incidents().retention(),
                            guard.store,
                            guard.incidents,
                            guard.auditLog,
                            guard.notifier,
                            guard.metrics,
                            guard.clock)),
            new Registration(
                    LoadPolicy.SECTION,
                    guard -> new LoadFeature(
                            guard.policy.section(LoadPolicy.class),
                            guard::maxInFlight,
                            guard.scheduler,
                            guard.spools,
                            guard.incidents,
                            guard.metrics,
                            guard.ticker)),
            new Registration(
                    WritesPolicy.SECTION,
                    guard -> new WritesFeature(
                            guard.policy.section(WritesPolicy.class), guard.incidents, guard.metrics)),
            new Registration(
                    null, guard -> new NotifyFeature(guard.notifier, guard::failures, guard.store, guard.clock)),
            new Registration(
                    SchemaPolicy.SECTION,
                    guard -> new SchemaFeature(
                            guard.settings,
                            guard.policy.section(SchemaPolicy.class),
                            guard.hadoop,
                            guard.store,
                            guard.connector,
                            guard.incidents,
                            guard.metrics,
                            guard.clock,
                            guard.ticker)),
            new Registration(null, guard -> new CompatFeature()),
            new Registration(
                    PartitionPolicy.SECTION,
                    guard -> new PartitionFeature(
                            guard.settings,
                            guard.scheduler,
                            guard.policy.section(PartitionPolicy.class),
                            guard.earlierFeature(OverridesFeature.class)::allows,
                            guard.connector,
                            guard.incidents,
                            guard.metrics,
                            guard.ticker)),
            new Registration(
                    FreshnessPolicy.SECTION,
                    guard -> new FreshnessFeature(
                            guard.settings,
                            guard.policy.section(FreshnessPolicy.class),
                            guard.store,
                            guard.connector,
                            guard.credentials,
                            guard.hadoop,
                            guard.earlierFeature(SchemaFeature.class),
                            guard.metrics,
                            guard.clock,
                            guard.ticker)),
            new Registration(
                    CachePolicy.SECTION,
                    guard -> new CacheFeature(
                            guard.policy.section(CachePolicy.class),
                            guard.connector,
                            guard.scheduler,
                            guard.spools,
                            guard.metrics,
                            guard.ticker)),
            new Registration(
                    null, guard -> guard.earlierFeature(LoadFeature.class).lastPart()));

    public static final PolicyReader POLICY_READER = policyReader(ALL);

    private Features() {}

    static PolicyReader policyReader(List<Registration> features) {
        return new PolicyReader(features.stream()
                .sorted(Comparator.comparingInt(Registration::position))
                .<PolicySection<?>>flatMap(feature -> Stream.ofNullable(feature.section))
                .toList());
    }
}
