package io.hmsguard.cache;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableName;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.UpstreamConnector;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.thrift.protocol.TType;

/** Finds out, as the caller, whether the replies about a table or database may be cached. What it learns is kept. */
record TraitLookup(Connection connection, ReplyStore store, ChangeStamps stamps, Ticker ticker) {
    private static final int DATABASE_TYPE = 11;
    private static final int REMOTE = 2;

    /** A table's own traits come with its reply, so only those of its database are looked up for it. */
    TableTraits of(CacheableRead read, Duration maxAge) throws IOException {
        try {
            return switch (read.scope().part()) {
                case TABLE, TABLE_NAMES -> ofDatabase(read.name(), maxAge);
                case PARTITIONS ->
                    ofDatabase(read.name(), maxAge) == TableTraits.UNCACHED
                            ? TableTraits.UNCACHED
                            : ofTable(read.name(), maxAge);
                default -> TableTraits.PLAIN;
            };
        } catch (MetastoreError notShown) {
            return TableTraits.UNCACHED;
        }
    }

    private TableTraits ofTable(TableName name, Duration maxAge) throws IOException {
        return known(
                name,
                CacheScope.CachedPart.TABLE,
                maxAge,
                metastore -> TableTraits.of(new HiveTable(metastore.table(name.toRef()))));
    }

    /** The tables of a remote database, which Hive 4 reads through a connector, change without the metastore's knowledge. */
    private TableTraits ofDatabase(TableName table, Duration maxAge) throws IOException {
        return known(
                new TableName(table.catalog(), table.database(), "*"),
                CacheScope.CachedPart.DATABASE,
                maxAge,
                metastore -> {
                    Struct database = metastore
                            .result(
                                    "get_database",
                                    Struct.EMPTY.with(
                                            1, Value.string(table.toRef().database())))
                            .struct(0);
                    return database.number(DATABASE_TYPE, TType.I32).orElse(0) == REMOTE
                            ? TableTraits.UNCACHED
                            : TableTraits.PLAIN;
                });
    }

    private TableTraits known(
            TableName name, CacheScope.CachedPart part, Duration maxAge, UpstreamConnector.ClientTask<TableTraits> ask)
            throws IOException {
        Optional<TableTraits> known = store.traits(name, maxAge);
        if (known.isPresent()) {
            return known.get();
        }
        long stamp = stamps.now();
        long askedAt = ticker.read();
        TableTraits traits = ask.run(new MetastoreClient(connection.metastore()));
        store.putTraits(name, new ReplyStore.Stamped<>(traits, CacheScope.of(part, name), stamp, askedAt, 0));
        return traits;
    }
}
