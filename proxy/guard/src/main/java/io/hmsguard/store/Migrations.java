package io.hmsguard.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The state store's format, as the steps that lead to it. A released step is never edited: add another. */
final class Migrations {
    static final List<String> STEPS = List.of(
            "001-incidents.sql",
            "002-schemas.sql",
            "003-freshness.sql",
            "004-security.sql",
            "005-fleet.sql",
            "006-partitions.sql",
            "007-control.sql",
            "008-dashboard.sql");

    private Migrations() {}

    /** Returns zero for an empty database. */
    static int versionOf(Handle handle) {
        boolean known = handle.queryMetadata(metadata ->
                        metadata.getTables(null, metadata.getConnection().getSchema(), "format_versions", null))
                .mapToMap()
                .findFirst()
                .isPresent();
        return known
                ? handle.select("SELECT max(version) FROM format_versions")
                        .mapTo(int.class)
                        .one()
                : 0;
    }

    /**
     * Checks the store's format, and upgrades it if allowed. It must run in a transaction, so that a crash changes
     * nothing.
     */
    static void settle(Handle handle, String name, boolean mayUpgrade, boolean postgres) throws IOException {
        int version = versionOf(handle);
        if (version > STEPS.size()) {
            throw new StoreException(
                    name + " has format " + version + ", from a newer hms-guard. Run that one, or restore a backup",
                    null);
        } else if (version < STEPS.size() && !mayUpgrade) {
            throw new StoreException(
                    name + " has an older format. Start this version of the guard once, to upgrade it", null);
        }
        for (; version < STEPS.size(); version++) {
            String script = script(version);
            handle.createScript(postgres ? forPostgres(script) : script).execute();
            handle.execute("INSERT INTO format_versions VALUES (?)", version + 1);
        }
    }

    static String script(int fromVersion) throws IOException {
        return Resources.toString(Resources.getResource(Migrations.class, STEPS.get(fromVersion)), UTF_8);
    }

    /** Adapts a script that is written for SQLite. Text must sort by bytes as it does there, for queries on path ranges. */
    private static String forPostgres(String script) {
        return script.replace(" WITHOUT ROWID", "").replace(" BLOB", " BYTEA").replace(" TEXT", " TEXT COLLATE \"C\"");
    }
}
