package io.hmsguard.relay;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Metastores;
import java.io.IOException;
import java.util.List;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.Test;

/** Failover while a real metastore is written to. */
class FailoverIT extends WithTwoMetastores {
    @Override
    int metastorePort() {
        return Metastores.hive4().port();
    }

    @Test
    void aWriteWhoseReplyIsLostIsNotSentToAnother() throws Exception {
        SampleTable table = Metastores.newTable(1, 1);
        Tap.Fault dieAfterWriting = (call, metastore) -> {
            byte[] reply = metastore.call(call.request());
            if (call.method().equals("append_partition")) {
                throw new IOException("died");
            }
            return reply;
        };
        first.inject(dieAfterWriting);
        second.inject(dieAfterWriting);

        assertThatThrownBy(() -> rig.api().append_partition(DB, table.name(), List.of("a", "b")))
                .isInstanceOf(TTransportException.class);

        assertThat(rig.api().get_partition_names(DB, table.name(), ALL)).hasSize(2);
        assertThat(count("append_partition", first) + count("append_partition", second))
                .isOne();
    }
}
