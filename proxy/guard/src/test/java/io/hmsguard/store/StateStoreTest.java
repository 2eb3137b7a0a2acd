package io.hmsguard.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.settings.Settings;
import io.hmsguard.testing.Databases;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds on both databases. */
class StateStoreTest {
    static final ChangeCounter COUNTER = new ChangeCounter("test");

    Settings settings;
    StateStore store;

    @BeforeEach
    void open(@TempDir Path folder) throws Exception {
        settings = Databases.settingsIn(folder);
        store = StateStore.forGuard(settings);
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void aChangeIsAllOrNothingAndItsErrorQuotesNoValue() throws Exception {
        store.write(COUNTER::advance);

        assertThatThrownBy(() -> store.write(handle -> {
                    COUNTER.advance(handle);
                    handle.execute("INSERT INTO counters VALUES (?, NULL)", "a-secret");
                }))
                .isInstanceOf(StoreException.class)
                .hasMessageNotContaining("a-secret");

        assertThat(store.read(COUNTER::read)).isOne();
    }

    @Test
    void aCommandReadsWhileAGuardRuns() throws Exception {
        store.write(COUNTER::advance);

        try (StateStore reader = StateStore.forReading(settings)) {
            assertThat(reader.read(COUNTER::read)).isOne();
        }
    }

    @Test
    void aFormatFromALaterReleaseIsLeftAlone() throws Exception {
        store.write(handle -> handle.execute("INSERT INTO format_versions VALUES (999)"));
        store.close();

        try (StateStore older = StateStore.forGuard(settings)) {
            assertThatThrownBy(() -> older.write(COUNTER::advance)).hasMessageContaining("from a newer hms-guard");
        }
    }
}
