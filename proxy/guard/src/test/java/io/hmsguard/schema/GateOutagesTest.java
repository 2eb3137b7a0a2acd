package io.hmsguard.schema;

import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Schemas.BREAKING;
import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;
import static io.hmsguard.testing.ScriptedMetastore.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.testing.GatedTables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The gate stays shut while a file, the metastore or the guard's own store is away. */
class GateOutagesTest {
    private static final String RETYPED = record(ID, "{'name':'note','type':'int','default':0}");

    private GatedTables tables;

    @BeforeEach
    void start() throws Exception {
        tables = new GatedTables("compatibility: backward");
    }

    @AfterEach
    void stop() throws Exception {
        tables.close();
    }

    @Test
    void aFileThatIsAwayIsJudgedByWhatItLastHeld() throws Exception {
        Path file = tables.file(V1);
        String name = tables.store(file);
        tables.api().get_fields(DB, name);
        Files.delete(file);

        assertRefused(() -> tables.repoint(name, BREAKING)).contains("\"price\" is new");
        tables.repoint(name, V2);
    }

    @Test
    void afterARestartItIsJudgedByTheHistory() throws Exception {
        Path file = tables.file(V1);
        String name = tables.store(file);
        tables.read(name);
        tables.awaitVersion(name, 1);
        Files.delete(file);
        tables.restart();

        assertRefused(() -> tables.repoint(name, BREAKING)).contains("\"price\" is new");
        tables.repoint(name, V2);
    }

    @Test
    void aFileThatWasNeverReadHoldsEveryNewSchemaBackUntilItIs() throws Exception {
        String name = tables.store(tables.file(V1));
        tables.read(name);
        tables.awaitVersion(name, 1);
        Path unseen = tables.root.resolve("unseen.avsc");
        Table repointed = tables.stored(name);
        repointed.putToParameters(URL_KEY, "file:" + unseen);
        tables.metastore.catalog.alter_table(DB, name, repointed);

        assertRefused(() -> tables.repoint(name, RETYPED)).contains("unseen.avsc", "no such file", "Try again");
        tables.alter(name, "comment", "still possible");

        Files.writeString(unseen, V2);
        assertRefused(() -> tables.repoint(name, RETYPED)).contains("\"note\" changes");
    }

    static List<TException> failedReads() {
        return List.of(
                new MetaException("Connection is not available"),
                new NoSuchObjectException("table not found"),
                new TApplicationException(TApplicationException.INTERNAL_ERROR, "Internal error"));
    }

    @ParameterizedTest
    @MethodSource("failedReads")
    void aTableThatCannotBeReadKeepsItsSchema(TException failure) throws Exception {
        String name = tables.store(tables.file(V1));
        Table before = tables.stored(name);

        try (AutoCloseable outage = tables.metastore.on("get_table_req", fails(failure))) {
            assertRefused(() -> tables.repoint(name, BREAKING)).contains(failure.getMessage(), "Try again");
        }

        assertThat(tables.stored(name)).isEqualTo(before);
        tables.repoint(name, V2);
    }

    @Test
    void aTableThatDoesNotExistGetsTheMetastoresOwnError() throws Exception {
        tables.store(tables.file(V1));
        Table missing = tables.draft(tables.file(V1));

        assertThatThrownBy(() -> tables.api().alter_table(DB, missing.getTableName(), missing))
                .isInstanceOf(InvalidOperationException.class);
    }

    @Test
    void changesAreJudgedByEveryVersionWhileNothingCanBeStored() throws Exception {
        tables.setSchemas("compatibility: backward-transitive");
        String name = tables.store(tables.file(V2));
        tables.read(name);
        tables.awaitVersion(name, 1);

        try (AutoCloseable busy = tables.rig.lockStore()) {
            tables.repoint(name, V1);
            assertRefused(() -> tables.repoint(name, RETYPED)).contains("version 1");
        }

        tables.awaitVersion(name, 2);
    }

    @Test
    void aRuleThatIsNewSeesTheHistoryAtOnce() throws Exception {
        tables.setSchemas("compatibility: none");
        String name = tables.store(tables.file(V2));
        tables.read(name);
        tables.awaitVersion(name, 1);
        tables.repoint(name, V1);
        tables.awaitVersion(name, 2);
        tables.restart();

        tables.setSchemas("compatibility: backward-transitive");

        assertRefused(() -> tables.repoint(name, RETYPED)).contains("version 1");
    }

    @Test
    void withoutItsHistoryOnlyARuleThatNeedsNoneLetsAChangePass() throws Exception {
        String name = tables.store(tables.file(V2));
        tables.repoint(name, V1);
        tables.awaitVersion(name, 2);
        tables.rig.stop();
        Files.writeString(tables.rig.settings().stateDir().resolve("guard.db"), "not a database".repeat(100));
        tables.restart();

        tables.setSchemas("compatibility: backward-transitive");
        assertRefused(() -> tables.repoint(name, RETYPED)).contains("earlier versions", "Try again");

        tables.setSchemas("compatibility: backward");
        tables.repoint(name, RETYPED);
    }
}
