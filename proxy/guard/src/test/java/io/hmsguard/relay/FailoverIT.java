package io.hmsguard.relay;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two taps in front of one real metastore are two metastores to the guard. */
class FailoverIT {
    private static final String READ = "get_all_tables";

    private Tap first;
    private Tap second;
    private Rig rig;

    @BeforeEach
    void start() throws Exception {
        first = new Tap(Metastores.hive4().port());
        second = new Tap(Metastores.hive4().port());
        rig = new Rig(
                Metastores.hive4(),
                "",
                "metastore: {uris: ['%s', '%s']}".formatted(Loopback.uri(first.port()), Loopback.uri(second.port())));
        rig.admin.awaitMetric("metastores_failing", 0);
    }

    @AfterEach
    void stop() throws Exception {
        rig.close();
        first.close();
        second.close();
    }

    private void readOnNewConnections(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            assertThat(rig.api().get_all_tables(DB)).contains("small");
        }
    }

    private static int count(String method, Tap tap) {
        return Collections.frequency(tap.methods(), method);
    }

    @Test
    void connectionsAreSpreadAndAFailedConnectTriesTheNext() throws Exception {
        readOnNewConnections(10);
        assertThat(List.of(count(READ, first), count(READ, second))).containsExactly(5, 5);

        first.close();
        readOnNewConnections(4);

        assertThat(count(READ, second)).isEqualTo(9);
    }

    @Test
    void oneThatAcceptsAndDoesNotAnswerIsAvoidedUntilItIsWell() throws Exception {
        first.inject((call, metastore) -> {
            throw new IOException("out of memory");
        });
        rig.admin.awaitMetric("metastores_failing", 1);

        readOnNewConnections(6);

        assertThat(count(READ, first)).isZero();
        assertThat(rig.admin.get("/readyz").statusCode()).isEqualTo(200);
        assertThat(rig.admin.get("/").body()).contains("Not every metastore answers", ":" + first.port());

        first.inject(Tap.NO_FAULT);
        eventually(() -> {
            readOnNewConnections(2);
            assertThat(count(READ, first)).isPositive();
        });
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
