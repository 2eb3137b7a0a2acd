package io.hmsguard.load;

import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.relay.Connection;
import io.hmsguard.split.MatchingTables;
import io.hmsguard.split.TablesRequest;
import io.hmsguard.wire.Elements;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** Estimates what a call that loads many of a database's tables takes from the metastore. */
record TableCosts(KnownSizes sizes) {

    /** The metastore reads tables through JDO, which holds several times as much as its SQL for partitions does. */
    private static final long JDO_FACTOR = 4;

    private static final long USUAL_WIDTH = 2048;
    private static final int SAMPLED_TABLES = 8;

    /** A database is sampled before the first read of more tables than this. */
    private static final int UNSAMPLED_TABLES = 20;

    /** Tables that cannot be listed, or not in time, count as this many, so that the call runs as a huge one. */
    private static final long UNLISTED_TABLES = 1_000_000;

    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);

    record TablesRead(long tables, long bytesPerTable, MatchingTables matching) {
        long bytes() {
            return tables * bytesPerTable;
        }
    }

    TablesRead of(TablesRequest request, Connection connection) throws IOException {
        String database = request.database();
        Optional<Elements> names = request.names();
        MetastoreClient probes = new MetastoreClient(connection.metastore(), PROBE_TIMEOUT);
        MatchingTables matching = MatchingTables.NONE;
        long tables = names.map(Elements::size).orElse(0);
        try {
            if (names.isEmpty()) {
                Optional<MatchingTables> listed = MatchingTables.of(request, probes, UNSAMPLED_TABLES);
                if (listed.isEmpty()) {
                    return new TablesRead(UNLISTED_TABLES, JDO_FACTOR * USUAL_WIDTH, matching);
                }
                matching = listed.get();
                tables = matching.names().size();
            }
            if (tables > UNSAMPLED_TABLES
                    && sizes.get(KnownSizes.SizeOf.TABLE, database).isEmpty()) {
                Stream<String> all = names.isPresent() ? names.get().strings() : matching.names().stream();
                long found =
                        probes.skipTables(database, all.limit(SAMPLED_TABLES).toList());
                if (found > 0) {
                    sizes.learn(KnownSizes.SizeOf.TABLE, database, connection.lastReplyBytes() / found);
                }
            }
        } catch (MetastoreError callWillFailToo) {
            // The call itself gets the metastore's error.
        } catch (ConnectionException e) {
            if (e.kind() != ConnectionException.FailureKind.TIMED_OUT) {
                throw e;
            } else if (names.isEmpty() && tables == 0) {
                tables = UNLISTED_TABLES;
            }
        }
        long width = sizes.get(KnownSizes.SizeOf.TABLE, database).orElse(USUAL_WIDTH);
        return new TablesRead(tables, JDO_FACTOR * width, matching);
    }
}
