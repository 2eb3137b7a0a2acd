package io.hmsguard.metastore;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class WriteCallTest {
    private static final TableName TABLE = TableName.parse("risk.trades");

    private static WriteCall truncate(int names) {
        Struct arguments = TABLE.toRef().asArguments().with(3, Value.strings(Collections.nCopies(names, "day=1")));
        return (WriteCall) Call.of(MetastoreClient.request("truncate_table", arguments));
    }

    @Test
    void aWriteToManyPartitionsAffectsTheTableWithoutDecodingThemAll() {
        assertThat(truncate(1).effects()).containsExactly(Effect.onNamed(TABLE, Effect.Kind.FILES, "day=1"));
        WriteCall large = truncate(200_000);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

        long before = threads.getCurrentThreadAllocatedBytes();
        List<Effect> effects = large.effects();
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;

        assertThat(effects).containsExactly(Effect.on(TABLE, Effect.Kind.TABLE));
        assertThat(allocated).isLessThan(large.message().bytes().remaining());
    }
}
