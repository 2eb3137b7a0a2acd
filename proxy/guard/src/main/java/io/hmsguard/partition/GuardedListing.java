package io.hmsguard.partition;

import io.hmsguard.incident.Cause;
import io.hmsguard.incident.IncidentDetails;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.Verdict;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.Listing;
import io.hmsguard.metastore.ListingMethod.Unit;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.Selector;
import io.hmsguard.policy.PartitionLimits;
import io.hmsguard.policy.Policy;
import io.hmsguard.relay.Connection;
import io.hmsguard.relay.Exchange;
import io.hmsguard.wire.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One listing's way through the partition guard: judged, then refused, paced or served. */
final class GuardedListing {
    private final Services services;
    private final Connection connection;
    private final ClientState client;
    private final Exchange exchange;
    private final Listing listing;
    private final Unit unit;
    private final Policy.Ruling ruling;
    private final PartitionLimits limits;
    private final LoadAdmission admission;
    private final PartitionCounter counter;
    private final Judge judge;
    private final ListingReporter reporter;
    /** Incidents about this call that did not stop it. The reply tells their true size. */
    private final List<String> openIncidents = new ArrayList<>();

    GuardedListing(Services services, Connection connection, ClientState client, Exchange exchange, Listing listing) {
        this.services = services;
        this.connection = connection;
        this.client = client;
        this.exchange = exchange;
        this.listing = listing;
        this.unit = listing.method().unit();
        this.ruling = services.rulingFor(listing.table(), connection);
        if (listing.selector() instanceof Selector.Filter || listing.selector() instanceof Selector.Expression) {
            client.writes().remove(listing.table()); // only a later statement filters
        }
        this.limits =
                client.writes().contains(listing.table()) ? ruling.inForce().paced() : ruling.inForce();
        this.admission = new LoadAdmission(services.pool(), connection, services.ticker());
        this.counter = services.counter(listing.selection(), unit != Unit.NAMES, limits.probeTimeout(), connection);
        this.judge = new Judge(
                listing, connection.caller(), counter, services.budgets(), client.queries(), isSmallBatchOfASeries());
        this.reporter = new ListingReporter(
                services, connection.caller(), listing.method().name(), unit, listing.selection(), counter);
    }

    /** To split a batch of names the guard lists all names, for their order. For each batch in turn that is quadratic. */
    private boolean isSmallBatchOfASeries() {
        return unit == Unit.PARTITIONS
                && listing.selector() instanceof Selector.Names
                && listing.selection().atMost() <= LoadPool.SMALL
                && (services.catalogUsers().contains(connection.caller().user())
                        || client.queries().hasSplitABatchOf(listing.table()));
    }

    void run() throws IOException {
        Judgement judgement = judge.judge(limits);
        if (judgement.cause() != null && failsAsInvalid()) {
            return;
        }
        if (judgement.cause() != Cause.UNCOUNTABLE || judgement.refuses() || limits.observes()) {
            carryOut(judgement);
            return;
        }
        // Any such call may load the whole table, and the one ahead may show that this one would.
        try (LoadPool.Share turn = admission.await(services.uncountedPool(), 1)) {
            carryOut(services.expressions().recall(listing.selection()).exceeds(0) ? judge.judge(limits) : judgement);
        }
    }

    private boolean failsAsInvalid() throws IOException {
        Optional<Message> error = client.invalidCalls().errorFor(listing, counter.keys(), counter.prober());
        if (error.isPresent()) {
            exchange.fail(error.get());
        }
        return error.isPresent();
    }

    private void carryOut(Judgement judgement) throws IOException {
        if (judgement.refuses() && !limits.observes()) {
            reporter.sawRefused(ruling, judgement);
            refuse(Verdict.REFUSED, judgement);
            return;
        }
        for (PartitionLimits trial : ruling.trials()) {
            note(judge.judge(trial));
        }
        boolean large = judgement.cause() == Cause.OVER_LIMIT || judgement.cause() == Cause.PROBE_FAILED;
        if (large && limits.paces() && !limits.observes() && unit == Unit.PARTITIONS) {
            openIncidents.add(reporter.report(reporter.finding(Verdict.PACED, judgement), IncidentTracker.Link.SAME_CALL));
            if (!pace(judgement)) {
                admit(judgement);
            }
        } else {
            note(judgement);
            admit(judgement);
        }
    }

    /** Records a judgement that does not stop the call. */
    private void note(Judgement judgement) {
        if (judgement.refuses() || judgement.sizeIsUnknown()) {
            Verdict verdict = judgement.refuses() ? Verdict.WOULD_REFUSE : Verdict.UNCOUNTABLE;
            openIncidents.add(reporter.report(reporter.finding(verdict, judgement), IncidentTracker.Link.SAME_CALL));
        } else {
            reporter.decided(judgement.limits().rule(), Verdict.SERVED);
        }
    }

    private void refuse(Verdict verdict, Judgement judgement) throws IOException {
        IncidentDetails finding = reporter.finding(verdict, judgement);
        String incident = reporter.report(finding, client.retries().linkFor(connection.caller(), listing, judgement));
        String what = unit == Unit.NAMES ? "a listing of" : "a scan of";
        String text = RefusalText.refusal(what, listing.table(), finding.reason(), limits, incident);
        client.retries().refused(listing, incident);
        exchange.fail(listing.method().refusal().refuse(listing.header(), text));
    }

    /** Returns false if the call must run whole. */
    private boolean pace(Judgement judgement) throws IOException {
        if (listing.selector() instanceof Selector.Names) {
            client.queries().splitsABatchOf(listing.table());
        }
        MetastoreClient metastore = new MetastoreClient(connection.metastore());
        boolean replying = false;
        try (PacedListing paced = new PacedListing(listing, limits.maxPartitions(), metastore, admission, services)) {
            if (!paced.fetch()) {
                return false;
            }
            served(judgement, paced.partitions());
            replying = true;
            paced.sendTo(exchange.beginReply(Outcome.SUCCESS));
        } catch (MetastoreError | SpoolSpace.SpoolException | PacedListing.KeepsChanging e) {
            if (replying) {
                throw e;
            }
            String detail = String.valueOf(e.getMessage());
            refuse(Verdict.REFUSED, new Judgement(limits, Cause.PACING_FAILED, judgement.size(), null, false, detail));
        }
        return true;
    }

    private void admit(Judgement judgement) throws IOException {
        if (unit != Unit.PARTITIONS) {
            forward(judgement);
            return;
        }
        Optional<LoadPool.Share> share = admission.admit(counter, judgement.size(), limits);
        if (share.isEmpty()) {
            if (!failsAsInvalid()) {
                refuse(Verdict.BUSY, Judgement.of(limits, Cause.BUSY, judgement.size()));
            }
            return;
        }
        // Held until the reply has been read to its end: the metastore does not stop when a client hangs up.
        try (LoadPool.Share held = share.get()) {
            forward(judgement);
        }
    }

    private void forward(Judgement judgement) throws IOException {
        ReplyShape shape = listing.method().reply();
        ReplyShape.Rows rows = shape.holdsNames()
                ? nameWatcher()
                : judgement.cause() == Cause.UNCOUNTABLE ? expressionWatcher() : ReplyShape.SKIP;
        exchange.forward(body -> served(judgement, shape.walk(body, rows)));
    }

    /** Remembers a size over the limit before the rows are relayed, since the client may leave without them. */
    private ReplyShape.Rows expressionWatcher() {
        return (reader, type, count) -> {
            if (count > limits.maxPartitions()) {
                services.expressions().remember(listing.selection(), count);
            }
            reader.skipElements(type, count);
        };
    }

    /** Tells the caller's budgets of a name listing, and of its names where it is within their limit. */
    private ReplyShape.Rows nameWatcher() {
        List<PartitionLimits> budgeted = Stream.concat(Stream.of(ruling.inForce()), ruling.trials().stream())
                .filter(PartitionLimits::hasBudget)
                .toList();
        return (reader, type, count) -> {
            boolean narrowForAny = count <= ScanBudgets.MOST_NAMES
                    && budgeted.stream().anyMatch(rule -> count <= rule.maxPartitions());
            long[] names = new long[narrowForAny ? count : 0];
            for (int i = 0; i < names.length; i++) {
                names[i] = NameHash.of(reader.readShortBinary());
            }
            reader.skipElements(type, count - names.length);
            for (PartitionLimits rule : budgeted) {
                ScanBudgets.Account account =
                        new ScanBudgets.Account(connection.caller(), listing.table(), rule.rule());
                if (count <= rule.maxPartitions()) {
                    services.budgets().update(account, (budget, now) -> budget.noteListing(names, rule, now));
                    client.queries().listedFewNames(account);
                } else {
                    services.budgets()
                            .update(account, (budget, now) -> budget.noteWideListing(connection.id(), rule, now));
                    client.queries().listedManyNames(account);
                }
            }
        };
    }

    private void served(Judgement judgement, long rows) {
        client.retries().served(listing);
        judge.served(rows);
        Count size = reporter.sawServed(ruling, judgement, rows);
        openIncidents.forEach(incident -> services.incidents().measured(incident, size));
    }
}
