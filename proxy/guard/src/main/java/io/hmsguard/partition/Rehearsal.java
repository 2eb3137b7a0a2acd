package io.hmsguard.partition;

import com.google.common.base.Ticker;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.RecordBuffer;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.policy.Policy;
import io.hmsguard.relay.DryRun;
import io.hmsguard.settings.Settings;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Collections;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refuses a made-up listing, so that the JVM has loaded and linked that path before the first real refusal, which comes
 * when the cores are at their busiest. It has a guard of its own, so nothing is sent, recorded or counted.
 */
public final class Rehearsal {
    private static final Logger LOG = LoggerFactory.getLogger(Rehearsal.class);

    private Rehearsal() {}

    /** Clients are already being served, so a failure is only logged. */
    public static void run(Settings settings) {
        try {
            listTooMany(settings, incident -> {});
        } catch (IOException | RuntimeException e) {
            LOG.warn("Could not rehearse a refusal, so the first one may be slower", e);
        }
    }

    /** Returns how the listing ended. */
    static Outcome listTooMany(Settings settings, Consumer<Incident> announcer) throws IOException {
        Metrics metrics = new Metrics();
        Ticker ticker = Ticker.systemTicker();
        IncidentTracker incidents = new IncidentTracker(new RecordBuffer(metrics), announcer, InstantSource.system(), ticker);
        PartitionFeature guard = new PartitionFeature(settings, () -> Policy.BUILT_IN, incidents, metrics, ticker);

        int tooMany = Math.toIntExact(Policy.BUILT_IN.defaults().maxPartitions() + 1);
        Message listing = MetastoreClient.request(
                "get_partitions",
                new TableRef("default", "rehearsal").asArguments().with(3, Value.i16(MetastoreClient.NO_MAX)));
        return new DryRun(Value.strings(Collections.nCopies(tooMany, "key=value"))).pass(listing, guard);
    }
}
