package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Gate;
import io.hmsguard.testing.Metastores;
import java.nio.file.Path;
import java.util.Collections;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** SIGTERM, with a call held at the metastore. */
@Tag("engines")
class DrainIT {
    private static final String HELD = "get_partition_names";

    @TempDir
    Path folder;

    private Tap tap;
    private Gate gate;
    private GuardProcess guard;

    @BeforeEach
    void holdCalls() throws Exception {
        tap = new Tap(Metastores.hive4().port());
        gate = new Gate(tap, HELD);
    }

    @AfterEach
    void stop() throws Exception {
        guard.child().kill();
        guard.close();
        gate.close();
        tap.close();
    }

    private AdminClient start(String drain) throws Exception {
        guard = GuardProcess.withFiles(
                folder, tap.port(), "-XX:TieredStopAtLevel=1", "version: 1", "drain: {" + drain + "}");
        AdminClient admin = new AdminClient(guard.adminUrl());
        eventually(() -> assertThat(admin.get("/readyz").statusCode()).isEqualTo(200));
        return admin;
    }

    private Client inACall() throws Exception {
        Client client = Client.connect(guard.port());
        client.api().send_get_partition_names(DB, "wide", ALL);
        gate.awaitArrivals(1);
        return client;
    }

    @Test
    void aCallInProgressFinishesIdleConnectionsCloseAndNoNewCallBegins() throws Exception {
        AdminClient admin = start("timeout: 2m");
        try (Client idle = Client.connect(guard.port());
                Client busy = inACall()) {
            idle.api().get_all_databases();

            guard.child().process().destroy();

            assertThat(idle.socket().getInputStream().read()).isEqualTo(-1);
            assertThat(admin.get("/readyz").statusCode()).isEqualTo(503);
            assertThat(admin.get("/healthz").statusCode()).isEqualTo(200);
            eventually(() -> assertThat(Loopback.listens(guard.port())).isFalse());

            busy.raw()
                    .send(tap.calls().stream()
                            .filter(call -> call.method().equals(HELD))
                            .findFirst()
                            .orElseThrow()
                            .request());
            gate.letAllPass();
            assertThat(busy.api().recv_get_partition_names()).isEqualTo(Metastores.WIDE.partitionNames());
            assertThat(busy.socket().getInputStream().read()).isEqualTo(-1);
        }
        assertThat(guard.child().process().waitFor()).isZero();
        assertThat(Collections.frequency(tap.methods(), HELD)).isOne();
    }

    @Test
    void aCallThatOutlastsTheTimeIsALostConnection() throws Exception {
        start("timeout: 200ms");
        try (Client busy = inACall()) {
            guard.child().process().destroy();

            assertThatThrownBy(busy.api()::recv_get_partition_names).isInstanceOf(TTransportException.class);
            assertThat(guard.child().process().waitFor()).isZero();
            assertThat(guard.child().log()).contains("lost connection: 1 (drain.timeout)");
        }
    }

    @Test
    void duringItsNoticeItIsNotReadyAndStillServesAndKeepsItsFolder() throws Exception {
        AdminClient admin = start("notice: 2m");

        guard.child().process().destroy();

        eventually(() -> assertThat(admin.get("/readyz").body()).isEqualTo("stopping\n"));
        try (Client late = Client.connect(guard.port())) {
            assertThat(late.api().get_all_databases()).contains(DB);
        }
        Finished second = Finished.run(
                "",
                "timeout",
                "60",
                GuardProcess.launcher(),
                "serve",
                "--metastore=" + Loopback.uri(tap.port()),
                "--listen=127.0.0.1:0",
                "--admin=127.0.0.1:0",
                "--state-dir=" + folder.resolve("state"));
        assertThat(second.output()).contains("another guard is using the state folder", "database.url");
        assertThat(second.status()).isEqualTo(2);
    }
}
