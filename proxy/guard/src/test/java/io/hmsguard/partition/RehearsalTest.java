package io.hmsguard.partition;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.HostAndPort;
import io.hmsguard.incident.Cause;
import io.hmsguard.incident.Incident;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.settings.Settings;
import io.hmsguard.settings.SettingsReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RehearsalTest {
    @Test
    void itGoesAllTheWayToARefusalAndStoresNothing(@TempDir Path stateDir) throws Exception {
        List<HostAndPort> neverDialled = List.of(HostAndPort.fromParts("127.0.0.1", 1));
        Settings settings = new SettingsReader(Map.of())
                .read(SettingsReader.NO_FILE, new SettingsReader.Flags(neverDialled, null, null, null, stateDir));
        List<Incident> incidents = new ArrayList<>();

        assertThat(Rehearsal.listTooMany(settings, incidents::add)).isEqualTo(Outcome.DECLARED_ERROR);
        assertThat(incidents).extracting(it -> it.finding().cause()).containsExactly(Cause.OVER_LIMIT);
        assertThat(stateDir).isEmptyDirectory();
    }
}
