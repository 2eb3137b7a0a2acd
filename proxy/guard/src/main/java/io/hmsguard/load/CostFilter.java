package io.hmsguard.load;

import com.google.common.base.Ticker;
import com.google.common.math.LongMath;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.PartitionLoad;
import io.hmsguard.metastore.Reply;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.split.SplitEvents;
import io.hmsguard.split.SplitFailure;
import io.hmsguard.split.SplitListing;
import io.hmsguard.split.SplitRead;
import io.hmsguard.split.SplitStatistics;
import io.hmsguard.split.SplitTables;
import io.hmsguard.split.TablesRequest;
import io.hmsguard.split.Unsplittable;
import io.hmsguard.wire.Elements;
import io.hmsguard.wire.SpoolSpace;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

/** The last filter of every call. It gives the call its cost, and fetches a read that costs too much in batches. */
record CostFilter(
        Connection connection,
        Supplier<LoadPolicy> policies,
        KnownSizes sizes,
        PartitionCosts partitions,
        TableCosts tables,
        EventCosts events,
        SpoolSpace spools,
        LoadReporter reporter,
        Ticker ticker)
        implements CallFilter {
    /** The metastore decodes a request into objects, and copies them for its database. */
    private static final long BYTES_PER_BYTE = 4;

    /** These grow with the whole metastore, so they count as large until a reply has shown their size. */
    private static final Set<String> OF_EVERYTHING =
            Set.of("get_all_functions", "get_all_materialized_view_objects_for_rewriting");

    @Override
    public boolean wants(HiveMethod method) {
        return TablesRequest.isMadeBy(method) || method.is(SplitEvents.METHOD);
    }

    @Override
    public boolean wantsEveryCall() {
        return true;
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {
        if (call.method().neverWaits()) {
            return next.send(call);
        }
        LoadPolicy policy = policies.get();
        // Filters before this one must see that a call was refused, and not take its outcome for unknown.
        return reporter.refusedIfBusy(new CostedCall(call, next, policy).send(), call, connection, policy);
    }

    private interface Splitter {
        Reply fetch(SplitRead read) throws IOException;
    }

    /** The state of one call while the filter handles it. */
    private final class CostedCall {
        private final Call call;
        private final Next next;
        private final LoadPolicy policy;

        CostedCall(Call call, Next next, LoadPolicy policy) {
            this.call = call;
            this.next = next;
            this.policy = policy;
        }

        Reply send() throws IOException {
            PartitionLoad load = call.partitionLoad().orElse(null);
            if (load != null) {
                return switch (call instanceof ListingCall listing ? listing.unit() : ListingUnit.PARTITIONS) {
                    case PARTITIONS -> sendPartitions(load);
                    case NAMES -> sendNames(load);
                    case STATISTICS -> sendStatistics(load);
                };
            } else if (policy.limitsBytes() && TablesRequest.isMadeBy(call.method())) {
                return sendTables();
            } else if (policy.limitsBytes() && call.method().is(SplitEvents.METHOD)) {
                return sendEvents();
            }
            return call.method().table() == null && !call.method().isWrite() ? sendAsBefore() : sendWhole(0);
        }

        private Reply sendPartitions(PartitionLoad load) throws IOException {
            long width = partitions.width(load, policy);
            if (call instanceof ListingCall
                    && (load.pace().isPresent() || partitions.isTooLarge(load, width, policy))) {
                Count size = load.known();
                long bytes = load.pace().isPresent()
                        ? 0
                        : width * (size.atMost() == Count.UNBOUNDED ? size.atLeast() : size.atMost());
                Optional<Reply> reply = split(
                        bytes,
                        read -> SplitListing.fetch(
                                read, size, width, load.pace().orElse(Long.MAX_VALUE)));
                if (reply.isPresent()) {
                    return reply.get();
                }
            }
            next.closeAfterReply(() -> partitions.learnWidth(load, connection.lastReplyBytes()));
            call.setCost(partitions.ofPartitions(call, load, width, policy, connection));
            return next.send(call);
        }

        private Reply sendNames(PartitionLoad load) throws IOException {
            next.closeAfterReply(() -> partitions.learnNames(load));
            return sendWhole(partitions.ofNames(load, policy));
        }

        private Reply sendStatistics(PartitionLoad load) throws IOException {
            long bytes = load.selection().atMost() * SplitStatistics.bytesPerPartition(call);
            // A statistic can be many times its usual size, so these are split sooner than other reads.
            Optional<Reply> reply = policy.limitsBytes() && bytes > policy.batchBytes()
                    ? split(bytes, read -> new SplitStatistics(read).fetch())
                    : Optional.empty();
            return reply.isPresent() ? reply.get() : sendWhole(bytes);
        }

        private Reply sendTables() throws IOException {
            TablesRequest request = TablesRequest.of(call);
            TableCosts.TablesRead size = tables.of(request, connection);
            Optional<Elements> names = request.names();
            Optional<Reply> reply = Optional.empty();
            if (names.isPresent() && size.tables() > SplitTables.USUAL_BATCH && size.bytes() > policy.batchBytes()) {
                reply = split(
                        size.bytes(),
                        read -> new SplitTables(read, request, size.bytesPerTable()).fetchByName(names.get()));
            } else if (names.isEmpty() && size.bytes() > policy.largestWholeRead()) {
                reply = split(
                        size.bytes(),
                        read -> new SplitTables(read, request, size.bytesPerTable()).fetchByPattern(size.matching()));
            }
            return reply.isPresent() ? reply.get() : sendWhole(size.bytes());
        }

        private Reply sendEvents() throws IOException {
            OptionalLong wholeLog = events.ofWholeLog(call);
            if (wholeLog.isPresent()) {
                return sendWhole(wholeLog.getAsLong());
            }
            Optional<Reply> reply =
                    SplitEvents.mayBeLarge(call) ? split(0, read -> new SplitEvents(read).fetch()) : Optional.empty();
            return reply.isPresent() ? reply.get() : sendAsBefore();
        }

        /** For a read that nothing sizes, such as of all functions, the same request's last large reply is the estimate. */
        private Reply sendAsBefore() {
            List<Object> request = List.of(
                    call.method().name(), call.arguments().toValue().bytes().hashCode());
            OptionalLong before = sizes.get(KnownSizes.SizeOf.REPLY, request);
            next.closeAfterReply(() -> {
                long bytes = BYTES_PER_BYTE * connection.lastReplyBytes();
                if (before.isPresent() || bytes > Cost.SMALL_BYTES || spansTheMetastore()) {
                    sizes.learn(KnownSizes.SizeOf.REPLY, request, bytes);
                    noteIfObserved(call.method().is(SplitEvents.METHOD) ? connection.lastReplyBytes() : 0);
                }
            });
            return sendWhole(
                    before.orElse(spansTheMetastore() && policy.limitsBytes() ? policy.largestWholeRead() : 0));
        }

        private boolean spansTheMetastore() {
            return OF_EVERYTHING.contains(call.method().name())
                    || (call.method().is("get_table_meta")
                            && call.arguments().string(1).orElse("*").endsWith("*"));
        }

        private Reply sendWhole(long replyBytes) {
            call.setCost(Cost.ofBytes(LongMath.saturatedAdd(replyBytes, BYTES_PER_BYTE * call.size())));
            return next.send(call);
        }

        /** Returns empty if the read must run whole. The estimate is 0 where there is none, or no need to report one. */
        private Optional<Reply> split(long estimate, Splitter splitter) throws IOException {
            LoadRule rule = policy.ruleFor(call, connection);
            PartitionLoad load = call.partitionLoad().orElse(null);
            boolean paced = load != null && load.pace().isPresent();
            if (rule.observes() && !paced) {
                noteIfObserved(estimate);
                return Optional.empty();
            }
            SplitRead read = new SplitRead(call, connection, spools, ticker, policy.batchBytes());
            next.closeAfterReply(read);
            try {
                Reply reply = splitter.fetch(read);
                long bytes = Math.max(estimate, read.bytes());
                if (read.batches() > 1) {
                    reporter.readWasSplit();
                }
                if (!paced && bytes > policy.largestWholeRead()) {
                    reporter.largeRead(call, connection.caller(), rule, bytes);
                }
                return Optional.of(reply);
            } catch (Unsplittable e) {
                read.close();
                return Optional.empty();
            } catch (MetastoreError | SpoolSpace.SpoolException | SplitFailure e) {
                read.close();
                String why = String.valueOf(e.getMessage());
                return Optional.of(
                        load != null && paced
                                ? load.refuse(why)
                                : reporter.splitFailed(call, connection.caller(), rule, why));
            }
        }

        private void noteIfObserved(long bytes) {
            LoadRule rule = policy.ruleFor(call, connection);
            if (rule.observes() && bytes > policy.largestWholeRead()) {
                reporter.largeRead(call, connection.caller(), rule, bytes);
            }
        }
    }
}
