package io.hmsguard.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SqliteStoreTest {
    @TempDir
    Path folder;

    @Test
    void onlyTheOwnerCanReadIt() throws Exception {
        try (StateStore store = StateStore.forGuard(folder)) {
            store.check();
        }

        assertThat(Files.getPosixFilePermissions(folder.resolve("guard.db")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aSecondGuardIsKeptOutUntilTheFirstHasStopped() throws Exception {
        try (StateStore second = StateStore.forGuard(folder)) {
            try (StateStore first = StateStore.forGuard(folder)) {
                first.demandAccess();

                assertThatThrownBy(second::demandAccess).hasMessageContaining("another guard is using");
                assertThatThrownBy(second::check).hasMessageContaining("another guard is using");
            }
            second.check();
        }
    }

    static IntStream earlierFormats() {
        return IntStream.range(1, Migrations.STEPS.size());
    }

    @ParameterizedTest
    @MethodSource("earlierFormats")
    void anEarlierFormatIsUpgradedWithItsRows(int format) throws Exception {
        try (Handle old = Jdbi.open("jdbc:sqlite:" + folder.resolve("guard.db"))) {
            for (int version = 0; version < format; version++) {
                old.createScript(Migrations.script(version)).execute();
                old.execute("INSERT INTO format_versions VALUES (?)", version + 1);
            }
            old.execute("INSERT INTO tallies VALUES ('24h', 'ALL', 0, '', 'REFUSED', 7, 1, 0)");
            if (format >= 4) {
                old.execute("INSERT INTO tokens (identifier, renew_by) VALUES (x'01', 99)");
            }
        }

        try (StateStore store = StateStore.forGuard(folder)) {
            assertThat(store.read(Migrations::versionOf)).isEqualTo(Migrations.STEPS.size());
            assertThat(number(store, "SELECT calls FROM tallies")).isEqualTo(7);
            assertThat(number(store, "SELECT count(*) FROM tokens WHERE cancelled = 0 AND change_number >= 0"))
                    .isEqualTo(format >= 4 ? 1 : 0);
        }
    }

    private static int number(StateStore store, String sql) throws StoreException {
        return store.read(handle -> handle.select(sql).mapTo(int.class).one());
    }
}
