package io.hmsguard.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.PasswordSettings;
import io.hmsguard.config.RelaySettings;
import io.hmsguard.settings.SettingsReader.Flags;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SettingsReaderTest {
    private static Settings read(String text, Flags flags) throws ConfigException {
        return new SettingsReader(Map.of("HMS", "hms-1"))
                .read(new ConfigFile(Path.of("/etc/guard/settings.yaml"), text), flags);
    }

    @Test
    void defaults() throws Exception {
        Settings settings = read("metastore: {uris: thrift://hms}", Flags.NONE);

        assertThat(settings.listen()).hasToString("127.0.0.1:9084");
        assertThat(settings.admin())
                .isEqualTo(new Settings.Admin(HostAndPort.fromString("127.0.0.1:9085"), null, null));
        assertThat(settings.metastore())
                .isEqualTo(new RelaySettings.Metastore(
                        List.of(HostAndPort.fromString("hms:9083")),
                        Duration.ofSeconds(5),
                        Duration.ofHours(1),
                        null,
                        List.of(),
                        PasswordSettings.NONE,
                        null,
                        false,
                        false));
        assertThat(settings.limits())
                .isEqualTo(new RelaySettings.Limits(
                        2000,
                        100L << 20,
                        64,
                        Duration.ofHours(24),
                        Duration.ofMinutes(5),
                        Duration.ofSeconds(10),
                        8L << 30));
        assertThat(settings.incidents()).isEqualTo(new Settings.Incidents(Duration.ofDays(30), 1_000_000, null));
        assertThat(settings.policy()).isNull();
        assertThat(settings.stateDir()).hasToString("/etc/guard/state");
        assertThat(settings.catalogUsers()).containsExactly("impala");
    }

    @Test
    void pathsAreRelativeToTheFileAndVariablesAreExpanded() throws Exception {
        Settings settings = read(
                "{metastore: {uris: 'thrift://${HMS}:1, THRIFT://[::1]:2/'}, policy: p.yaml, impala: {catalog-users: []}}",
                Flags.NONE);

        assertThat(settings.metastore().uris()).map(HostAndPort::toString).containsExactly("hms-1:1", "[::1]:2");
        assertThat(settings.policy()).hasToString("/etc/guard/p.yaml");
        assertThat(settings.catalogUsers()).isEmpty();
    }

    @Test
    void aFlagBeatsTheFile() throws Exception {
        HostAndPort flagged = HostAndPort.fromString("flag:1");
        Settings settings = read(
                "{metastore: {uris: file}, listen: 'file:1', admin: {listen: 'file:1'}, policy: file, state-dir: file}",
                new Flags(List.of(flagged), flagged, flagged, Path.of("flag"), Path.of("flag")));

        assertThat(settings.toString()).contains("flag").doesNotContain("file");
    }

    @Test
    void mistakesAreReportedTogether() {
        assertThatThrownBy(() -> read("listen: 9084\npolicy: ${UNSET}\nlimits: {max-request-size: 2GB}", Flags.NONE))
                .hasMessageContainingAll(
                        "metastore.uris: missing", ":1: listen:", "HOST:PORT", "UNSET is not set", "at most 1GB");
    }
}
