package io.hmsguard.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The state store's format, as the steps that lead to it. A released step is never edited: add another. */
final class Migrations {
    private static final List<String> STEPS =
            List.of("001-incidents.sql", "002-schemas.sql", "003-freshness.sql", "004-security.sql");

    static final int LATEST = STEPS.size();

    private Migrations() {}

    /** Zero for an empty database. */
    static int versionOf(Handle handle) {
        boolean known = handle.queryMetadata(metadata -> metadata.getTables(null, null, "format_versions", null))
                .mapToMap()
                .findFirst()
                .isPresent();
        return known
                ? handle.select("SELECT max(version) FROM format_versions")
                        .mapTo(int.class)
                        .one()
                : 0;
    }

    /** Run it in a transaction, so that a crash leaves the old format whole. */
    static void upgrade(Handle handle) throws IOException {
        for (int version = versionOf(handle); version < LATEST; version++) {
            handle.createScript(Resources.toString(Resources.getResource(Migrations.class, STEPS.get(version)), UTF_8))
                    .execute();
            handle.execute("INSERT INTO format_versions VALUES (?)", version + 1);
        }
    }
}
