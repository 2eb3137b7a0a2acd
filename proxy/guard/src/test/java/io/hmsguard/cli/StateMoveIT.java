package io.hmsguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.hmsguard.store.StateStore;
import io.hmsguard.testing.Databases;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The same after {@code state move}, and what that command refuses. */
@Tag("engines")
class StateMoveIT extends ReleasedStateTest {
    @TempDir
    Path other;

    StateMoveIT() throws Exception {}

    @Override
    void prepare(Path settingsFile) throws Exception {
        Files.writeString(
                settingsFile,
                Files.readString(settingsFile) + Databases.postgres().newGuardDatabase());
        Invocation move = Invocation.of("state", "move", "--config", settingsFile);
        assertThat(move.out()).as(move.err()).containsPattern("incidents +2").containsPattern("tokens +2");
        MoreFiles.deleteRecursively(folder.resolve("state"));
    }

    private Path settingsForEmptyDatabase() throws Exception {
        return Files.writeString(
                other.resolve("settings.yaml"), Databases.postgres().newGuardDatabase());
    }

    private static Invocation move(Path settings) {
        return Invocation.of("state", "move", "--config", settings);
    }

    private Handle source() throws Exception {
        return Databases.open(Databases.settings(other, ""));
    }

    private Handle target(Path settings) throws Exception {
        return Databases.open(Databases.settings(other, Files.readString(settings)));
    }

    private static List<String> rows(Handle database, String table) {
        return database
                .select("SELECT * FROM " + table)
                .mapToMap()
                .map(row -> Arrays.deepToString(row.values().toArray()))
                .stream()
                .filter(row -> !row.contains("moved from a folder"))
                .sorted()
                .toList();
    }

    @Test
    void everyRowOfEveryTableOfTodaysFormatArrives() throws Exception {
        try (StateStore upgraded = StateStore.forGuard(ReleasedState.copyTo(other))) {
            upgraded.check();
        }
        Path settings = settingsForEmptyDatabase();
        try (Handle source = source();
                Handle target = target(settings)) {
            List<String> tables = source.select("SELECT name FROM sqlite_master WHERE type = 'table'")
                    .mapTo(String.class)
                    .list();
            for (String table : tables) {
                if (rows(source, table).isEmpty()) {
                    String values = source.select("SELECT type FROM pragma_table_info(?)", table)
                            .mapTo(String.class)
                            .map(type -> type.equals("TEXT") ? "'it''s'" : type.equals("BLOB") ? "x'00ff'" : "7")
                            .collect(Collectors.joining(", "));
                    source.execute("INSERT INTO " + table + " VALUES (" + values + ")");
                }
            }
            source.execute("UPDATE folders SET file_keys = NULL WHERE path = ''");
            source.execute("""
                    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2500)
                    INSERT INTO marks SELECT 'mark ' || n, n * n * n FROM numbers""");

            assertThat(move(settings).err()).isEmpty();

            for (String table : tables) {
                assertThat(rows(target, table)).as(table).isNotEmpty().isEqualTo(rows(source, table));
            }
        }
    }

    @Test
    void theFolderIsLeftAsItWasAndASecondRunChangesNothing() throws Exception {
        Path file = ReleasedState.copyTo(other).resolve("guard.db");
        byte[] before = Files.readAllBytes(file);
        Path settings = settingsForEmptyDatabase();
        assertThat(move(settings).status()).isZero();
        try (Handle target = target(settings)) {
            target.execute("DELETE FROM outbox"); // as a guard would

            Invocation again = move(settings);

            assertThat(again.out()).contains("already in the database");
            assertThat(again.status()).isZero();
            assertThat(rows(target, "outbox")).isEmpty();
        }
        assertThat(file).hasBinaryContent(before);
    }

    @Test
    void aDatabaseThatHoldsOtherStateIsRefused() throws Exception {
        ReleasedState.copyTo(other);
        Path settings = settingsForEmptyDatabase();
        move(settings);
        try (Handle source = source();
                Handle target = target(settings)) {
            source.execute("UPDATE incidents SET calls = 9");
            List<String> before = rows(target, "incidents");

            Invocation refused = move(settings);

            assertThat(refused.err()).contains("holds other state", "incidents", "database.url");
            assertThat(refused.status()).isEqualTo(2);
            assertThat(rows(target, "incidents")).isEqualTo(before);
        }
    }

    @Test
    void aFolderOrADatabaseInUseIsRefused() throws Exception {
        Path settings = settingsForEmptyDatabase();
        try (StateStore running = StateStore.forGuard(ReleasedState.copyTo(other))) {
            running.demandAccess();
            assertThat(move(settings).err()).contains("a guard is using the state folder", "Stop it");
        }
        try (StateStore running = StateStore.forGuard(Databases.settings(other, Files.readString(settings)))) {
            assertThat(running.elect()).isPresent();
            assertThat(move(settings).err()).contains("a guard is using the database", "Stop it");
        }
    }

    @Test
    void aFailureHalfwayLeavesTheDatabaseEmptyForTheNextRun() throws Exception {
        ReleasedState.copyTo(other);
        Path settings = settingsForEmptyDatabase();
        try (Handle source = source()) {
            source.execute("UPDATE tokens SET renew_by = 'no number'");
            assertThat(move(settings).err())
                    .contains("tokens", "nothing was moved")
                    .doesNotContain("no number");

            source.execute("UPDATE tokens SET renew_by = 1");
            source.execute("UPDATE incidents SET user_name = ?", "nul\0name");
        }
        assertThat(move(settings).out()).containsPattern("incidents +2");
    }

    @Test
    void aMissingFolderOrDatabaseIsNamed() throws Exception {
        assertThat(move(settingsForEmptyDatabase()).err()).contains("guard.db does not exist", "--state-dir");
        assertThat(other.resolve("state")).doesNotExist();
        assertThat(Invocation.of("state", "move", "--state-dir", ReleasedState.copyTo(other))
                        .err())
                .contains("Set database.url");
    }
}
