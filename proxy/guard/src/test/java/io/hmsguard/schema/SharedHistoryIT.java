package io.hmsguard.schema;

import static io.hmsguard.testing.AvroTables.columnNames;
import static io.hmsguard.testing.AvroTables.draft;
import static io.hmsguard.testing.AvroTables.setParameter;
import static io.hmsguard.testing.AvroTables.withUrl;
import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Postgres;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two guards on one database. */
@Tag("engines")
class SharedHistoryIT {
    private static final String RETYPED = record(ID, "{'name':'note','type':'int','default':0}");

    @TempDir
    Path root;

    private Postgres postgres;
    private Rig first;
    private Rig second;

    @BeforeEach
    void start() throws Exception {
        postgres = Postgres.startEmpty();
        String database = postgres.newGuardDatabase();
        first = new Rig(Metastores.hive4(), "", database);
        second = new Rig(Metastores.hive4(), "", database);
        for (Rig guard : List.of(first, second)) {
            guard.setPolicy("version: 1\npartitions: {max-partitions: 10}\nschemas: {roots: '" + root.toUri()
                    + "', compatibility: backward-transitive}");
        }
    }

    @AfterEach
    void stop() throws Exception {
        first.close();
        second.close();
        postgres.close();
    }

    private String historyOf(String table) throws Exception {
        return second.admin.get("/schemas/table?name=risk." + table).body();
    }

    /** The second guard's changes are stored in order, and each time it has then copied all that came before. */
    private void awaitSecondGuard() throws Exception {
        for (int i = 0; i < 2; i++) {
            Table marker = draft(LITERAL_KEY, V1);
            second.api().create_table(marker);
            eventually(() -> assertThat(historyOf(marker.getTableName())).contains("Version 1"));
        }
    }

    @Test
    void versionsFromAnotherGuardCountAlsoWhileTheDatabaseIsAway() throws Exception {
        Table table = draft(LITERAL_KEY, V2);
        String name = table.getTableName();
        first.api().create_table(table);
        setParameter(first.api(), name, LITERAL_KEY, V1);
        eventually(() -> assertThat(historyOf(name)).contains("Version 2"));
        awaitSecondGuard();

        postgres.kill();

        assertRefused(() -> setParameter(second.api(), name, LITERAL_KEY, RETYPED))
                .contains("version 1");
        setParameter(second.api(), name, LITERAL_KEY, V2);
        assertRefused(() -> second.api().get_partitions(DB, "big", ALL));
        assertThat(second.api().get_partitions(DB, "ten", ALL)).hasSize(10);
        second.admin.awaitMetric("store_up", 0);
        assertThat(second.admin.get("/readyz").statusCode()).isEqualTo(200);
        assertThat(second.admin.get("/policy").body()).contains("cannot use the database 127.0.0.1:" + postgres.port());

        postgres.boot();

        first.admin.awaitMetric("store_up", 1);
        eventually(() -> assertThat(historyOf(name)).contains("Version 3"));
        eventually(() -> assertThat(first.admin.get("/incidents").body()).contains("risk.big", "risk." + name));
    }

    @Test
    void aCacheThatIsBehindMakesNoVersion() throws Exception {
        Path file = Files.writeString(root.resolve("shared.avsc"), V1);
        String name = withUrl("file:" + file);
        assertThat(columnNames(second.api(), withUrl("file:" + file))).containsExactly("id");
        columnNames(first.api(), name);
        Files.writeString(file, V2);
        first.clock.advance(Duration.ofMinutes(1));
        eventually(() -> assertThat(historyOf(name)).contains("Version 2"));

        assertThat(columnNames(second.api(), name)).as("not checked again yet").containsExactly("id");
        awaitSecondGuard();

        assertThat(historyOf(name)).doesNotContain("Version 3");
    }
}
