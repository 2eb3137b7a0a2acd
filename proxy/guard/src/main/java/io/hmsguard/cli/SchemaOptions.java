package io.hmsguard.cli;

import io.hmsguard.config.ConfigException;
import io.hmsguard.files.FailureText;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.AvroSchema;
import io.hmsguard.schema.Compatibility;
import io.hmsguard.schema.InvalidSchemaException;
import io.hmsguard.schema.SchemaPublisher;
import io.hmsguard.schema.SchemaVersion;
import io.hmsguard.settings.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of the schema commands, and the publisher for the table that they name. */
final class SchemaOptions {
    /** What a command does with the file's schema. */
    interface PublisherTask<T> {
        T run(SchemaPublisher publisher, AvroSchema schema) throws IOException, InvalidSchemaException;
    }

    @Option(
            names = "--table",
            paramLabel = "DB.T",
            required = true,
            converter = Converters.QualifiedTable.class,
            description = "The table.")
    TableName table;

    @Mixin
    CompatibilityOption compatibility;

    @Parameters(paramLabel = "FILE.avsc", description = "The schema.")
    Path file;

    @Mixin
    MetastoreOptions connection;

    <T> T run(PublisherTask<T> task, Function<InvalidSchemaException, T> ifInvalid)
            throws ConfigException, IOException {
        Settings settings = connection.settings();
        Compatibility demanded = compatibility.demandedOf(table, settings);
        AvroSchema schema;
        try {
            schema = AvroSchema.parse(readFile());
        } catch (InvalidSchemaException e) {
            return ifInvalid.apply(e);
        }
        List<SchemaVersion> history = CommonOptions.schemaHistory(settings, table);
        return MetastoreOptions.connect(settings, (metastore, hadoop) -> {
            try {
                return task.run(new SchemaPublisher(metastore, table, hadoop, demanded, history), schema);
            } catch (InvalidSchemaException e) {
                return ifInvalid.apply(e);
            }
        });
    }

    private byte[] readFile() throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(AvroSchema.MAX_BYTES + 1);
        } catch (IOException e) {
            throw new IOException("cannot read " + file + ": " + FailureText.describe(e), e);
        }
    }
}
