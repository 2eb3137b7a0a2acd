package io.hmsguard.partition;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.WriteCall;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import java.io.IOException;
import java.util.Optional;

/** Tells later filters how many partitions a write loads, and updates the cached counts after it. */
record PartitionWriteFilter(Connection connection, PartitionRules rules, PartitionCounts counts) implements CallFilter {
    @Override
    public boolean wants(HiveMethod method) {
        return method.changesTables();
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {
        WriteCall write = (WriteCall) call;
        Optional<Selection> most = write.load();
        if (most.isPresent()) {
            noteLoad(write, most.get());
        }
        Reply reply = next.send(call);
        counts.apply(write);
        return reply;
    }

    private void noteLoad(WriteCall write, Selection most) throws IOException {
        PartitionLimits limits =
                rules.limitsFor(most.table().name(), connection.caller()).inForce();
        Selection load = write.loadDependsOnTable() ? exactLoad(write, limits).orElse(null) : most;
        if (load != null) {
            PartitionCounter counter = counts.counterFor(load, true, counts.probesFor(connection, limits), connection);
            write.setPartitionLoad(new CountedLoad(counter, Count.atMost(load.atMost()), limits, false, write::refuse));
        }
    }

    private Optional<Selection> exactLoad(WriteCall write, PartitionLimits limits) throws IOException {
        try {
            return counts.probesFor(connection, limits).run(write::loadOn);
        } catch (SizeUnknownException unknown) {
            return unknown.reason() == Decision.Basis.PROBE_FAILED ? write.load() : Optional.empty();
        }
    }
}
