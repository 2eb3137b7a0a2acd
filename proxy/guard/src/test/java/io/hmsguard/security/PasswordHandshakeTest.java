package io.hmsguard.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.config.ConfigFile;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.settings.SettingsReader;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Logins that no metastore has accepted.  */
class PasswordHandshakeTest {
    @TempDir
    Path folder;

    private ScriptedMetastore metastore;
    private Rig rig;

    @BeforeEach
    void start() throws Exception {
        metastore = Metastores.scripted();
        rig = guardOf(Loopback.uri(metastore.port()));
    }

    private Rig guardOf(String uris) throws Exception {
        Path password = Files.writeString(folder.resolve("pass"), "secret");
        return new Rig(
                metastore, "", "metastore: {uris: '%s', user: guard, password-file: '%s'}".formatted(uris, password));
    }

    @AfterEach
    void stop() throws Exception {
        rig.close();
        metastore.close();
    }

    /** Sends a call right behind the login, and returns all that comes back. A bar stands for a zero. */
    private String answerTo(String mechanism, String login) throws Exception {
        Socket socket = rig.connect().socket();
        ByteBuffer call =
                MetastoreClient.request("get_all_databases", Struct.EMPTY).bytes();
        Channels.newChannel(socket.getOutputStream())
                .write(Value.join(
                        SaslHandshake.encode(SaslHandshake.START, mechanism.getBytes(ISO_8859_1)),
                        SaslHandshake.encode(
                                SaslHandshake.COMPLETE, login.replace('|', '\0').getBytes(ISO_8859_1)),
                        Value.binary(call).bytes()));
        socket.shutdownOutput();
        byte[] answer = socket.getInputStream().readAllBytes();
        assertThat(answer[0]).isEqualTo(SaslHandshake.BAD);
        assertThat(metastore.methods()).isEmpty();
        return new String(answer, ISO_8859_1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ann", "ann|secret", "||secret", "|ann|etl|secret", "|\u00ff|secret"})
    void aMalformedLoginIsRefused(String login) throws Exception {
        assertThat(answerTo("PLAIN", login)).contains("needs a user name").doesNotContain("secret");
    }

    @Test
    void aLongNameIsRefused() throws Exception {
        assertThat(answerTo("PLAIN", "|" + "a".repeat(257) + "|secret")).contains("1 to 256 bytes");
    }

    @Test
    void anotherMechanismIsToldTheSetting() throws Exception {
        assertThat(answerTo("GSSAPI", ""))
                .contains("takes passwords, not GSSAPI. Set hive.metastore.client.auth.mode=PLAIN");
    }

    @Test
    void aPasswordThatNoMetastoreHasJudgedIsRefused() throws Exception {
        metastore.close();

        assertThat(answerTo("PLAIN", "|ann|secret"))
                .contains("no metastore answers, so the password cannot be checked");
    }

    @Test
    void theNameIsTheOneThatTheMetastoreChecks() throws Exception {
        assertThat(PasswordLogin.read("admin\0ann\0secret".getBytes(ISO_8859_1)).user())
                .isEqualTo("ann");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "user: a | | password-file: missing",
                "password-file: a | | user: missing",
                "password-logins: true | | needs a login of its own",
                "user: a, password-file: a, password-logins: false | | act under the guard's own login",
                "user: a, password-file: a, transport: framed | | SASL has frames of its own",
                "user: a, password-file: a, principal: a/b@C | | set password-logins: true",
                "user: a, password-file: a | kerberos: {principal: a/b@C, keytab: k} | authenticate-clients: false"
            })
    void settingsThatCannotWorkOrWouldLendTheGuardsLoginAreRefused(String keys, String more, String problem) {
        ConfigFile file = new ConfigFile(
                Path.of("settings.yaml"),
                "metastore: {uris: thrift://hms, " + keys + "}\n" + Objects.toString(more, ""));

        assertThatThrownBy(() -> new SettingsReader(Map.of()).read(file, SettingsReader.Flags.NONE))
                .hasMessageContaining(problem);
    }

    @Test
    void aPasswordIsSentToOneMetastoreOnlyEvenIfThatHangsUp() throws Exception {
        List<String> logins = new CopyOnWriteArrayList<>();
        LoopbackServer.Handler hangsUp = socket -> {
            // The mechanism takes 10 bytes, the next header 5, and the zero and the name's start 4.
            logins.add(new String(socket.getInputStream().readNBytes(19), ISO_8859_1));
        };
        try (LoopbackServer first = new LoopbackServer(hangsUp);
                LoopbackServer second = new LoopbackServer(hangsUp)) {
            rig.close();
            rig = guardOf(Loopback.uri(first.port()) + "," + Loopback.uri(second.port()));

            assertThat(answerTo("PLAIN", "|ann|secret")).contains("gave no verdict on the password of ann");

            assertThat(logins).filteredOn(login -> login.endsWith("ann")).hasSize(1);
        }
    }
}
