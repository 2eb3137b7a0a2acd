package io.hmsguard.partition;

import io.hmsguard.metastore.RefusalForm;
import io.hmsguard.metastore.TableFields;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Exchange;
import io.hmsguard.relay.Interceptor;
import io.hmsguard.wire.Message;
import java.io.IOException;
import java.util.Optional;

/** Sets and springs {@link RecompileTraps}. It reads no call unless a scan has just been refused. */
final class RecompileInterceptor implements Interceptor {
    private static final String FLUSH = "flushCache";
    private static final RefusalForm TABLE_REFUSAL = new RefusalForm.MetaException(1);

    private final RecompileTraps traps;
    private final Connection connection;
    private final RetryWatch retries;
    private final long openedAt;

    RecompileInterceptor(RecompileTraps traps, Connection connection, RetryWatch retries, long openedAt) {
        this.traps = traps;
        this.connection = connection;
        this.retries = retries;
        this.openedAt = openedAt;
    }

    @Override
    public boolean wants(String method) {
        return method.equals("get_table_req")
                ? traps.anySet()
                : method.equals(FLUSH) && (retries.hasRefusal() || traps.anySet());
    }

    @Override
    public void intercept(Exchange exchange) throws IOException {
        Message request = exchange.request();
        if (request.header().method().equals(FLUSH)) {
            traps.clear(connection);
            retries.takeExhaustedRun().ifPresent(refusal -> traps.set(connection, refusal));
            exchange.forward();
            return;
        }
        Optional<String> text = TableFields.TABLE_REQUEST
                .read(request.body().struct(1))
                .flatMap(table -> traps.spring(connection, openedAt, table.name()));
        if (text.isPresent()) {
            exchange.fail(TABLE_REFUSAL.refuse(request.header(), text.get()));
        } else {
            exchange.forward();
        }
    }
}
