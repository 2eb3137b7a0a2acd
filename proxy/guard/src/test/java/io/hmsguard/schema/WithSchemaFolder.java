package io.hmsguard.schema;

import static io.hmsguard.testing.Schemas.LITERAL_KEY;

import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A guard whose one root is a local folder. */
abstract class WithSchemaFolder {
    @TempDir
    Path folder;

    Path root;
    Rig rig;
    ThriftHiveMetastore.Client api;

    @BeforeEach
    void startGuard() throws Exception {
        root = Files.createDirectory(folder.resolve("schemas"));
        rig = newRig();
        api = rig.as("ann");
        setSchemas("inline: true");
    }

    Rig newRig() throws Exception {
        return new Rig("");
    }

    @AfterEach
    void stopGuard() throws Exception {
        rig.close();
    }

    void setSchemas(String keys) throws Exception {
        rig.setPolicy("version: 1\nschemas: {roots: '" + root.toUri() + "', " + keys + "}");
    }

    /** Writes a file below the root, and returns its URL. */
    String file(String name, String text) throws IOException {
        return "file:" + Files.writeString(root.resolve(name), text);
    }

    String inlined(String table) throws TException {
        return AvroTables.read(api, table).getParameters().get(LITERAL_KEY);
    }

    void passRecheck() {
        rig.clock.advance(Duration.ofSeconds(10));
    }
}
