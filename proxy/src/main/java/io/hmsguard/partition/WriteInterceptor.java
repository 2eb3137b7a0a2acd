package io.hmsguard.partition;

import io.hmsguard.config.PartitionLimits;
import io.hmsguard.incident.Cause;
import io.hmsguard.incident.Finding;
import io.hmsguard.incident.Incidents;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingMethod.Unit;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.metastore.Write;
import io.hmsguard.metastore.WriteMethods;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Exchange;
import io.hmsguard.relay.Interceptor;
import io.hmsguard.wire.Header;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;

/** Keeps the memory of sizes true across writes, and makes DDL that loads many partitions take its share. */
record WriteInterceptor(Services services, Connection connection, InvalidCalls invalidCalls) implements Interceptor {
    @Override
    public boolean wants(String method) {
        return WriteMethods.BY_NAME.containsKey(method);
    }

    @Override
    public void intercept(Exchange exchange) throws IOException {
        String method = exchange.request().header().method();
        Write write = Objects.requireNonNull(WriteMethods.BY_NAME.get(method))
                .apply(exchange.request().body());
        // A change only widens what is known, so it is safe whatever the outcome.
        exchange.onOutcome(outcome -> {
            write.changes().forEach(services.sizes()::apply);
            write.changes().forEach(services.expressions()::apply);
        });
        Optional<Write.Load> load =
                write.load().isPresent() ? refined(write.load().get()) : Optional.empty();
        if (load.isPresent()) {
            forwardWithShare(exchange, load.get());
        } else {
            exchange.forward();
        }
    }

    /** Empty if the write turns out to load nothing. */
    private Optional<Write.Load> refined(Write.Load load) throws IOException {
        if (load.refinement().isEmpty()) {
            return Optional.of(load);
        }
        TableRef table = load.selection().table();
        try {
            return services.prober(limitsOn(table.name()).probeTimeout(), connection)
                    .run(load.refinement().get()::loaded)
                    .map(selector -> new Write.Load(Selection.of(table, selector), load.refusal(), Optional.empty()));
        } catch (SizeUnknown unknown) {
            return Optional.of(load).filter(whole -> unknown.reason() == SizeUnknown.Reason.PROBE_FAILED);
        }
    }

    private PartitionLimits limitsOn(TableName table) {
        return services.rulingFor(table, connection).inForce();
    }

    private void forwardWithShare(Exchange exchange, Write.Load load) throws IOException {
        Selection selection = load.selection();
        TableName table = selection.table().name();
        PartitionLimits limits = limitsOn(table);
        Counter counter = services.counter(selection, true, limits.probeTimeout(), connection);
        Optional<LoadPool.Share> share = new Admission(services.pool(), connection, services.ticker())
                .admit(counter, Count.atMost(selection.atMost()), limits);
        if (share.isPresent()) {
            try (LoadPool.Share held = share.get()) {
                exchange.forward();
            }
            return;
        }
        Header call = exchange.request().header();
        if (invalidCalls.lacksWrite(call.method(), selection.table(), counter.prober())) {
            exchange.forward();
            return;
        }
        Reporter reporter =
                new Reporter(services, connection.caller(), call.method(), Unit.PARTITIONS, selection, counter);
        Finding finding = reporter.finding(Verdict.BUSY, Judgement.of(limits, Cause.BUSY, Count.UNKNOWN));
        String incident = reporter.report(finding, Incidents.Link.SAME_CALL);
        exchange.fail(
                load.refusal().refuse(call, Wording.refusal("a change to", table, finding.reason(), limits, incident)));
    }
}
