package io.hmsguard.load;

import io.hmsguard.feature.IncidentAdvice;
import io.hmsguard.incident.IncidentDetails;
import java.util.Optional;

/** Says what would spare a call that waited, was split, or was refused for load. */
final class LoadAdvice {
    private LoadAdvice() {}

    static Optional<IncidentAdvice> of(IncidentDetails incident) {
        return Optional.ofNullable(
                switch (incident.cause()) {
                    case BUSY ->
                        new IncidentAdvice(
                                "Make fewer calls at once, or read fewer partitions in each. Callers that take little go first.",
                                "Give a caller that matters more a load rule with priority: high, or the heaviest one priority: low."
                                        + " If the reason names a limit, raise that as far as the metastore's heap allows.",
                                "");
                    case OVER_RATE ->
                        new IncidentAdvice(
                                "Make fewer calls, or accept the wait.", "Raise max-rate in the load rule.", "");
                    case OVER_CONNECTIONS ->
                        new IncidentAdvice(
                                "Close connections that are not in use, or make the client's pool smaller.",
                                "Raise max-connections in the load rule.",
                                "");
                    case LARGE_REPLY ->
                        new IncidentAdvice(
                                "A read that is fetched in batches gets its whole result. Reading less at once makes it faster.",
                                "Raise max-bytes-in-flight if the metastore's heap allows. If the spool was the cause of a refusal,"
                                        + " free some disk under the state folder, or raise limits.max-spool-size.",
                                "");
                    default -> null;
                });
    }
}
