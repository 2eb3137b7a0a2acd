package io.hmsguard.testing;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.settings.Settings;
import io.hmsguard.settings.SettingsReader;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Where tests keep the guards' state: in SQLite, or in one PostgreSQL server for all, a schema each. */
public final class Databases implements BeforeAllCallback, AfterAllCallback {
    private static Postgres shared;
    private static volatile boolean postgresForThisClass;

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        postgres();
        postgresForThisClass = true;
    }

    @Override
    public void afterAll(ExtensionContext context) {
        postgresForThisClass = false;
    }

    /** Never kill it. */
    public static synchronized Postgres postgres() throws IOException {
        if (shared == null) {
            Programs.required("PostgreSQL", Postgres.findPrograms());
            shared = Postgres.startEmpty();
        }
        return shared;
    }

    static boolean isPostgresForThisClass() {
        return postgresForThisClass;
    }

    static String settingForThisClass() throws IOException, SQLException {
        return postgresForThisClass ? postgres().newGuardDatabase() : "";
    }

    /** Settings that lead to an empty store. */
    public static Settings settingsIn(Path folder) throws ConfigException, IOException, SQLException {
        return settings(folder, settingForThisClass());
    }

    public static Settings settings(Path folder, String text) throws ConfigException {
        return new SettingsReader(Map.of())
                .readOffline(new ConfigFile(folder.resolve("settings.yaml"), text), SettingsReader.Flags.NONE);
    }

    /** A connection that is not the guard's. */
    public static Handle open(Settings settings) {
        return settings.database() == null
                ? Jdbi.open("jdbc:sqlite:" + settings.stateDir().resolve("guard.db"))
                : Jdbi.open(settings.database().url(), settings.database().user(), "");
    }

    /** Holds up every change, and no read, until closed. */
    public static AutoCloseable lock(Settings settings) {
        Handle other = open(settings);
        if (settings.database() == null) {
            other.execute("BEGIN IMMEDIATE");
        } else {
            String tables = other.select(
                            "SELECT string_agg(tablename, ', ') FROM pg_tables WHERE schemaname = current_schema()")
                    .mapTo(String.class)
                    .one();
            // Waiting for one table while holding another could deadlock with the guard.
            Conditions.eventually(() -> assertThatCode(
                            () -> other.execute("ROLLBACK; BEGIN; LOCK " + tables + " IN EXCLUSIVE MODE NOWAIT"))
                    .doesNotThrowAnyException());
        }
        return () -> {
            other.execute("ROLLBACK");
            other.close();
        };
    }
}
