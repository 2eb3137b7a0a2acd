package io.hmsguard.compat;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes the partition filters of clients before Hive 4, such as Spark's, mean the same on every metastore. It comes
 * before the partition limits in the chain, so that they count what will really be read.
 */
public final class OldClientFilters implements CallFilter {
    /** Hive 4's client uses {@code get_partitions_by_filter_req} in its place. */
    private static final String LISTING = "get_partitions_by_filter";

    /** Clients of every Hive version call these methods. */
    private static final Set<String> OTHER_FILTER_METHODS =
            Set.of("get_num_partitions_by_filter", "get_part_specs_by_filter");

    private static final Set<Integer> HIVE_3_TABLE_REQUEST = Set.of(1, 2, 3, 4);
    private static final int FILTER = 3;

    private enum ClientVersion {
        UNKNOWN,
        BEFORE_HIVE_4,
        HIVE_4
    }

    private final Connection connection;
    private ClientVersion client = ClientVersion.UNKNOWN;
    private @Nullable Boolean metastoreIsHive4;

    public OldClientFilters(Connection connection) {
        this.connection = connection;
    }

    /** A client that has reconnected may send a filter before it shows its version by reading a table. */
    @Override
    public boolean wants(HiveMethod method) {
        return switch (client) {
            case UNKNOWN -> method.is(LISTING) || method.is("get_table") || method.is("get_table_req");
            case BEFORE_HIVE_4 -> method.is(LISTING) || OTHER_FILTER_METHODS.contains(method.name());
            case HIVE_4 -> false;
        };
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {
        if (call.method().role() instanceof HiveMethod.ReadsTables) {
            boolean old = call.method().is("get_table") || call.fields().hasOnly(HIVE_3_TABLE_REQUEST);
            client = old ? ClientVersion.BEFORE_HIVE_4 : ClientVersion.HIVE_4;
            return next.send(call);
        }
        if (call.size() > Selector.MAX_FILTER_BYTES) {
            return next.send(call);
        }
        String written = call.arguments().string(FILTER).orElse("");
        String quoted = SparkFilter.withMatchingQuotes(written);
        String translated = SparkFilter.forHive4(quoted);
        String sent = !translated.equals(quoted)
                        && call.table().isPresent()
                        && isHive4(call.table().get())
                ? translated
                : quoted;
        return next.send(
                sent.equals(written) ? call : call.edit(arguments -> arguments.with(FILTER, Value.string(sent))));
    }

    private boolean isHive4(TableRef table) throws IOException {
        if (metastoreIsHive4 == null) {
            try {
                metastoreIsHive4 = new MetastoreClient(connection.metastore()).isHive4OrLater(table);
            } catch (MetastoreError knowsTheMethod) {
                metastoreIsHive4 = true;
            }
        }
        return metastoreIsHive4;
    }
}
