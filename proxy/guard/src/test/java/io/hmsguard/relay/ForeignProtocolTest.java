package io.hmsguard.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.AdminClient;
import java.net.http.HttpResponse;
import java.util.Map;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.layered.TFramedTransport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each protocol's real client must be able to read the refusal. */
class ForeignProtocolTest {
    private BareRelay relay;
    private Client client;

    @BeforeEach
    void start() throws Exception {
        relay = new BareRelay("");
        client = relay.connect();
    }

    @AfterEach
    void nothingWasRelayed() throws Exception {
        try (BareRelay closing = relay) {
            assertThat(relay.server.accepted()).isZero();
        }
    }

    @Test
    void compact() {
        assertRefused(new TCompactProtocol(client.raw()), "compact protocol");
    }

    @Test
    void framed() throws Exception {
        assertRefused(new TBinaryProtocol(new TFramedTransport(client.raw())), "framed transport");
    }

    @Test
    void framedAndCompact() throws Exception {
        assertRefused(new TCompactProtocol(new TFramedTransport(client.raw())), "framed transport");
    }

    @Test
    void sasl() throws Exception {
        TSaslClientTransport sasl = new TSaslClientTransport(
                "PLAIN", null, "hive", "localhost", Map.of(), ForeignProtocolTest::credentials, client.raw());

        assertThatThrownBy(sasl::open).hasMessageContaining("hms-guard: the client speaks SASL");
        assertThat(relay.log.text()).contains("SASL").doesNotContain("secret");
    }

    @Test
    void tls() throws Exception {
        SSLSocketFactory factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
        try (SSLSocket tls = (SSLSocket) factory.createSocket(
                client.socket(), "localhost", client.socket().getPort(), true)) {
            assertThatThrownBy(tls::startHandshake)
                    .isInstanceOf(SSLHandshakeException.class)
                    .hasMessageContaining("handshake_failure");
        }
        assertThat(relay.log.text()).contains("TLS");
    }

    @Test
    void http() throws Exception {
        HttpResponse<String> response =
                new AdminClient("http://127.0.0.1:" + client.socket().getPort()).post("/metastore", "x");

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).startsWith("hms-guard: the client speaks HTTP");
        assertThat(relay.log.text()).contains("HTTP");
    }

    private void assertRefused(TProtocol protocol, String cause) {
        assertThatThrownBy(() -> new ThriftHiveMetastore.Client(protocol).get_all_databases())
                .isInstanceOf(TApplicationException.class)
                .hasMessageContaining(cause);
        assertThat(relay.log.text()).contains(cause);
    }

    private static void credentials(Callback[] callbacks) {
        for (Callback callback : callbacks) {
            if (callback instanceof NameCallback name) {
                name.setName("etl");
            } else if (callback instanceof PasswordCallback password) {
                password.setPassword("secret".toCharArray());
            }
        }
    }
}
