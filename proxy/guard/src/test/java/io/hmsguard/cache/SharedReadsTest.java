package io.hmsguard.cache;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.HeldCalls;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedCall;
import io.hmsguard.testing.ScriptedMetastore;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** With no cache rule. */
class SharedReadsTest {
    private static final String READ = "get_all_tables";

    @AutoClose
    private final ScriptedMetastore metastore = Metastores.scripted();

    @AutoClose
    private final Rig rig = new Rig(metastore, "", "");

    private int waiting;

    SharedReadsTest() throws Exception {}

    private HeldCalls takeEverySeat() throws Exception {
        HeldCalls held = metastore.hold("get_all_databases");
        for (int i = 0; i < 4; i++) {
            rig.as("hog").send_get_all_databases();
        }
        held.awaitArrivals(4);
        return held;
    }

    private Client queue(String user, Client.Call call) throws Exception {
        Client client = rig.connect();
        client.api().set_ugi(user, List.of());
        call.on(client.api());
        rig.admin.awaitMetric("calls_waiting", ++waiting);
        return client;
    }

    private List<String> usersOf(String method) {
        return metastore.calls().stream()
                .filter(call -> call.method().equals(method))
                .map(ScriptedCall::user)
                .toList();
    }

    @Test
    void identicalReadsOfOneUserThatWaitTogetherAreSentOnce() throws Exception {
        HeldCalls held = takeEverySeat();
        List<Client> clients = new ArrayList<>();
        for (String user : List.of("ann", "ann", "bob", "ann")) {
            clients.add(queue(user, api -> api.send_get_all_tables(DB)));
        }
        Client other = queue("ann", api -> api.send_get_all_tables("other"));

        held.close();

        for (Client client : clients) {
            assertThat(client.api().recv_get_all_tables()).contains("ten");
        }
        assertThat(other.api().recv_get_all_tables()).isEmpty();
        assertThat(usersOf(READ)).containsExactlyInAnyOrder("ann", "ann", "bob");
        assertThat(rig.admin.metric("reads_shared_total")).isEqualTo(2);
    }

    @Test
    void aReadNeverJoinsOneThatHasBeenSent() throws Exception {
        HeldCalls seats = takeEverySeat();
        HeldCalls reads = metastore.hold(READ);
        queue("ann", api -> api.send_get_all_tables(DB));
        seats.close();
        reads.awaitArrivals(1);

        rig.as("ann").send_get_all_tables(DB);

        reads.awaitArrivals(2);
    }

    @Test
    void identicalWritesAreEachSent() throws Exception {
        HeldCalls held = metastore.hold("drop_table");
        for (int i = 0; i < 4; i++) {
            rig.as("ann").send_drop_table(DB, "none", false);
        }
        held.awaitArrivals(4);
        queue("ann", api -> api.send_drop_table(DB, "none", false));
        queue("ann", api -> api.send_drop_table(DB, "none", false));

        held.close();

        held.awaitArrivals(6);
    }

    @Test
    void theOthersAreServedWhenTheFirstLeaves() throws Exception {
        HeldCalls held = takeEverySeat();
        Client first = queue("ann", api -> api.send_get_all_tables(DB));
        Client second = queue("ann", api -> api.send_get_all_tables(DB));
        first.close();
        rig.admin.awaitMetric("calls_waiting", 1);

        held.close();

        assertThat(second.api().recv_get_all_tables()).contains("ten");
    }

    @Test
    void aReadThatJoinedLateIsNotRefusedWithTheFirst() throws Exception {
        HeldCalls held = takeEverySeat();
        Client first = queue("hog", ThriftHiveMetastore.Client::send_get_all_databases);
        rig.clock.advance(Duration.ofSeconds(59));
        Client late = queue("hog", ThriftHiveMetastore.Client::send_get_all_databases);

        rig.clock.advance(Duration.ofSeconds(1));

        assertRefused(first.api()::recv_get_all_databases);
        held.close();
        assertThat(late.api().recv_get_all_databases()).containsExactly(DB);
    }

    @Test
    void withNoRoomToSpoolTheReplyEachGetsItsOwn() throws Exception {
        List<String> names = Collections.nCopies(2000, "x".repeat(1000));
        metastore.on(READ, call -> names);
        Files.writeString(rig.path("state/spool"), "not a folder");
        HeldCalls held = takeEverySeat();
        List<Client> clients = List.of(
                queue("ann", api -> api.send_get_all_tables(DB)), queue("ann", api -> api.send_get_all_tables(DB)));

        held.close();

        for (Client client : clients) {
            assertThat(client.api().recv_get_all_tables()).isEqualTo(names);
        }
    }

    @Test
    void pacedListingsThatArriveWhileOneRunsGoAsOneAfterIt() throws Exception {
        rig.setPartitions("max-partitions: 20, over-limit: pace");
        HeldCalls batches = metastore.hold("get_partitions_by_names");
        var first = rig.as("etl");
        first.send_get_partitions(DB, "big", ALL);
        batches.awaitArrivals(1);
        metastore.catalog.append_partition(DB, "big", List.of("new", "new"));
        List<Client> later = new ArrayList<>();
        for (int i = 0; i < 7; i++) {
            later.add(queue("etl", api -> api.send_get_partitions(DB, "big", ALL)));
        }

        batches.close();

        assertThat(first.recv_get_partitions()).hasSize(50);
        for (Client client : later) {
            assertThat(client.api().recv_get_partitions()).hasSize(51);
        }
        assertThat(usersOf("get_partition_names")).hasSize(2);
        rig.admin.awaitMetric("spool_bytes", 0);
    }
}
