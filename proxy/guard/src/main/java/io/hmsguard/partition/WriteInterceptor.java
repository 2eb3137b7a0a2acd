package io.hmsguard.partition;

import io.hmsguard.incident.Cause;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingMethod.Unit;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.metastore.Write;
import io.hmsguard.metastore.WriteMethods;
import io.hmsguard.policy.PartitionLimits;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Exchange;
import io.hmsguard.wire.Header;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;

/** Keeps the memory of sizes true across writes, and makes DDL that loads many partitions take its share. */
record WriteInterceptor(Services services, Connection connection, InvalidCalls invalidCalls) implements CallFilter {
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
        } catch (SizeUnknownException unknown) {
            return Optional.of(load).filter(whole -> unknown.reason() == SizeUnknownException.Reason.PROBE_FAILED);
        }
    }

    private PartitionLimits limitsOn(TableName table) {
        return services.rulingFor(table, connection).inForce();
    }

    private void forwardWithShare(Exchange exchange, Write.Load load) throws IOException {
        Selection selection = load.selection();
        TableName table = selection.table().name();
        PartitionLimits limits = limitsOn(table);
        PartitionCounter counter = services.counter(selection, true, limits.probeTimeout(), connection);
        Optional<LoadPool.Share> share = new LoadAdmission(services.pool(), connection, services.ticker())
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
        ListingReporter reporter =
                new ListingReporter(services, connection.caller(), call.method(), Unit.PARTITIONS, selection, counter);
        IncidentDetails finding = reporter.finding(Verdict.BUSY, Judgement.of(limits, Cause.BUSY, Count.UNKNOWN));
        String incident = reporter.report(finding, IncidentTracker.Link.SAME_CALL);
        exchange.fail(
                load.refusal().refuse(call, RefusalText.refusal("a change to", table, finding.reason(), limits, incident)));
    }
}
