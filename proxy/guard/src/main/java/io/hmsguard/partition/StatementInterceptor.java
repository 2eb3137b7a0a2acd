package io.hmsguard.partition;

import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.Effects;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Exchange;
import java.io.IOException;

/** Follows what a connection's current statement writes, and the {@code flushCache} with which Hive begins the next. */
record StatementInterceptor(Connection connection, ClientState client) implements CallFilter {
    private static final String FLUSH = "flushCache";

    @Override
    public boolean wants(String method) {
        return method.equals(FLUSH)
                ? client.retries().hasRefusal() || !client.writes().isEmpty()
                : Effects.isKnown(method);
    }

    @Override
    public void intercept(Exchange exchange) throws IOException {
        if (exchange.request().header().method().equals(FLUSH)) {
            client.writes().clear();
            client.retries().compiles(connection.caller());
        } else {
            exchange.onOutcome(outcome -> {
                if (outcome == Outcome.SUCCESS) {
                    Effects.of(exchange.request()).stream().map(Effect::table).forEach(client.writes()::add);
                }
            });
        }
        exchange.forward();
    }
}
