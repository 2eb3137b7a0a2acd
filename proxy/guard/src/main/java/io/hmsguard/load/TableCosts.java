package io.hmsguard.load;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.ConnectionException;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.relay.Connection;
import io.hmsguard.split.SplitTables;
import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Estimates what a call that loads many of a database's tables takes from the metastore. */
record TableCosts(KnownSizes sizes) {
    static final Set<String> METHODS =
            Set.of("get_table_objects_by_name", "get_table_objects_by_name_req", "get_tables_ext");

    /** The metastore reads tables through JDO, which holds several times as much as its SQL for partitions does. */
    private static final long JDO_FACTOR = 4;

    private static final long USUAL_WIDTH = 2048;
    private static final int SAMPLED_TABLES = 8;

    /** A database is sampled before the first read of more tables than this. */
    private static final int UNSAMPLED_TABLES = 20;

    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);

    record TablesRead(long tables, long bytesPerTable, boolean byName) {
        long bytes() {
            return tables * bytesPerTable;
        }
    }

    TablesRead of(Call call, Connection connection) throws IOException {
        boolean extended = call.method().is("get_tables_ext");
        Struct request = extended ? call.arguments().struct(1) : SplitTables.requestOf(call);
        String name = request.string(extended ? 2 : 1).orElse("");
        String database = request.string(extended ? 1 : 4)
                .map(catalog -> TableRef.inCatalog(catalog, name, "").database())
                .orElse(name);
        Optional<Elements> names = extended ? Optional.empty() : SplitTables.namesIn(call);
        Optional<String> pattern = extended ? request.string(3) : SplitTables.patternIn(call);
        MetastoreClient probes = new MetastoreClient(connection.metastore(), PROBE_TIMEOUT);
        List<String> sample = new ArrayList<>();
        long tables = names.map(Elements::size).orElse(0);
        try {
            if (names.isPresent()) {
                names.get().strings().limit(SAMPLED_TABLES).forEach(sample::add);
            } else if (pattern.isPresent()) {
                Struct arguments = new TableRef(database, pattern.get()).asArguments();
                tables = probes.list("get_tables", arguments, ReplyShape.NAMES, (reader, type, count) -> {
                    while (sample.size() < Math.min(count, SAMPLED_TABLES)) {
                        sample.add(Value.text(reader.readShortBinary()));
                    }
                    reader.skipElements(type, count - sample.size());
                });
            }
            if (tables > UNSAMPLED_TABLES
                    && sizes.get(KnownSizes.SizeOf.TABLE, database).isEmpty()) {
                probes.tables(name, sample).stream()
                        .mapToLong(table -> table.toValue().bytes().remaining())
                        .average()
                        .ifPresent(width -> sizes.learn(KnownSizes.SizeOf.TABLE, database, (long) width));
            }
        } catch (MetastoreError callWillFailToo) {
            // The call itself gets the metastore's error.
        } catch (ConnectionException e) {
            if (e.kind() != ConnectionException.FailureKind.TIMED_OUT) {
                throw e;
            }
        }
        long width = sizes.get(KnownSizes.SizeOf.TABLE, database).orElse(USUAL_WIDTH);
        return new TablesRead(tables, JDO_FACTOR * width, names.isPresent() && pattern.isEmpty());
    }
}
