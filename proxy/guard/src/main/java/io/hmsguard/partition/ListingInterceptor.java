package io.hmsguard.partition;

import io.hmsguard.metastore.Listing;
import io.hmsguard.metastore.ListingMethods;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Exchange;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;

/** Hands each call that lists partitions to a {@link GuardedListing}. */
record ListingInterceptor(Services services, Connection connection, ClientState client) implements CallFilter {
    @Override
    public boolean wants(String method) {
        return ListingMethods.BY_NAME.containsKey(method);
    }

    @Override
    public void intercept(Exchange exchange) throws IOException {
        String method = exchange.request().header().method();
        Optional<Listing> listing =
                Objects.requireNonNull(ListingMethods.BY_NAME.get(method)).read(exchange.request());
        if (listing.isPresent()) {
            new GuardedListing(services, connection, client, exchange, listing.get()).run();
        } else {
            exchange.forward();
        }
    }
}
