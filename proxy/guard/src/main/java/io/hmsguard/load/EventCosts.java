package io.hmsguard.load;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.relay.Connection;
import java.io.IOException;
import java.util.OptionalLong;
import org.apache.thrift.protocol.TType;
import org.jspecify.annotations.Nullable;

/** Sizes one connection's reads of the notification log on Hive 2, which loads every later event whatever the maximum. */
final class EventCosts {
    private static final long BYTES_PER_EVENT = 4096;

    private final Connection connection;
    private @Nullable Boolean isHive2;

    EventCosts(Connection connection) {
        this.connection = connection;
    }

    /** Returns empty if the metastore honours the maximum, so that the read can be split. */
    OptionalLong ofWholeLog(Call call) throws IOException {
        MetastoreClient metastore = new MetastoreClient(connection.metastore());
        try {
            isHive2 = isHive2 == null ? !metastore.isHive3OrLater() : isHive2;
            if (!isHive2) {
                return OptionalLong.empty();
            }
            long lastEvent =
                    Math.max(0, call.arguments().struct(1).number(1, TType.I64).orElse(0));
            return OptionalLong.of(BYTES_PER_EVENT * Math.max(0, metastore.currentEventId() - lastEvent));
        } catch (MetastoreError notShown) {
            return OptionalLong.empty();
        }
    }
}
