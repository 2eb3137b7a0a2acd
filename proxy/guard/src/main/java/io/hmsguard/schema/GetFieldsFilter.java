package io.hmsguard.schema;

import com.google.common.base.Ticker;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.thrift.protocol.TType;
import org.jspecify.annotations.Nullable;

/** Answers {@code get_fields} and {@code get_schema} from the cache, so that the metastore opens no file. */
record GetFieldsFilter(SchemaCache cache, TrackedTables tables, Ticker ticker, Connection connection)
        implements CallFilter {
    private static final String NO_READER = "Storage schema reading not supported";
    private static final String HINT =
            ". hms-guard: the guard would answer this if the table's avro.schema.url were below schemas.roots. Or set"
                    + " metastore.storage.schema.reader.impl=org.apache.hadoop.hive.metastore.SerDeStorageSchemaReader in the metastore.";

    @Override
    public boolean wants(HiveMethod method) {
        return method.role() == HiveMethod.PlainRole.READ_COLUMNS && cache.hasRoots();
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {
        long askedAt = ticker.read();
        HiveTable table = readAsCaller(call.table());
        AvroSchema schema = null;
        if (table != null) {
            tables.track(table, askedAt, "");
            schema = SchemaSource.urlOf(table).flatMap(cache::serve).orElse(null);
        }
        if (table == null || schema == null) {
            if (table != null
                    && SchemaSource.urlOf(table).filter(cache::isOutsideRoots).isPresent()) {
                return next.send(call).whenWhole(GetFieldsFilter::withHint);
            }
            return next.send(call);
        }
        Stream<Value> keys = call.method().name().startsWith("get_schema") ? table.encodedKeys() : Stream.empty();
        Value columns = Value.list(
                TType.STRUCT,
                Stream.concat(schema.columns().stream().map(Column::toValue), keys)
                        .toList());
        return call.answer(Struct.EMPTY.with(
                0, call.method().takesRequest() ? Struct.EMPTY.with(1, columns).toValue() : columns));
    }

    /**
     * Reads the table with the caller's rights. If that fails, the call is forwarded and gets the metastore's own
     * error.
     */
    private @Nullable HiveTable readAsCaller(Optional<TableRef> table) throws IOException {
        try {
            // The metastore takes what follows a dot for a field's name.
            return table.isEmpty() || table.get().table().contains(".")
                    ? null
                    : new HiveTable(new MetastoreClient(connection.metastore()).table(table.get()));
        } catch (MetastoreError e) {
            return null;
        }
    }

    private static Message withHint(Message reply) {
        return reply.edit(result -> result.edit(
                1,
                error -> error.string(1)
                        .filter(text -> text.endsWith(NO_READER))
                        .map(text -> error.with(1, Value.string(text + HINT)))
                        .orElse(error)));
    }
}
