package io.hmsguard.doctor;

import io.hmsguard.files.FailureText;
import io.hmsguard.files.S3Failure;
import io.hmsguard.schema.AvroSchema;
import io.hmsguard.schema.InvalidSchemaException;
import io.hmsguard.schema.SchemaSource;
import io.hmsguard.warehouse.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;

/** The result of reading a schema. */
sealed interface SchemaReading {
    /** A schema that parses, and of which Hive can make columns. */
    record ValidSchema(AvroSchema schema) implements SchemaReading {}

    /** A schema that cannot be used. The problem is a phrase that can follow a colon. */
    record UnusableSchema(FindingKind fault, String problem, String remedy) implements SchemaReading {
        UnusableSchema(FindingKind fault, String problem) {
            this(fault, problem, remedyFor(fault));
        }
    }

    static SchemaReading of(SchemaSource source, TimedFileSystems storage) {
        try {
            if (source instanceof SchemaSource.SchemaLiteral literal) {
                return new ValidSchema(AvroSchema.parse(literal.text()));
            }
            Optional<Location> file = fileOf(source, storage);
            return file.isPresent()
                    ? new ValidSchema(AvroSchema.parse(storage.readSchema(file.get())))
                    : new UnusableSchema(FindingKind.NOT_EXAMINED, "the URL is relative, or holds a password");
        } catch (InvalidSchemaException e) {
            return invalid(source, e);
        } catch (FileNotFoundException | NoSuchFileException e) {
            return new UnusableSchema(FindingKind.MISSING_SCHEMA, source.describe() + " does not exist");
        } catch (IOException e) {
            String file = source.describe() + ": ";
            return S3Failure.of(e)
                    .map(ofS3 -> new UnusableSchema(FindingKind.NOT_EXAMINED, file + ofS3.cause(), ofS3.remedy() + "."))
                    .orElseGet(() -> new UnusableSchema(FindingKind.NOT_EXAMINED, file + FailureText.describe(e)));
        }
    }

    static Optional<Location> fileOf(SchemaSource source, TimedFileSystems storage) {
        return source instanceof SchemaSource.Url url ? storage.locate(url.text()) : Optional.empty();
    }

    static UnusableSchema invalid(SchemaSource source, InvalidSchemaException fault) {
        String subject = source instanceof SchemaSource.SchemaLiteral ? SchemaSource.LITERAL_KEY : source.describe();
        return new UnusableSchema(FindingKind.INVALID_SCHEMA, subject + " " + fault.problem());
    }

    static String remedyFor(FindingKind fault) {
        return switch (fault) {
            case MISSING_SCHEMA -> "Restore the file, or set avro.schema.url to one that exists.";
            case INVALID_SCHEMA -> "Write a corrected schema to a new file, and set avro.schema.url to it.";
            default ->
                "Run as a user who may read it, with the site's Hadoop configuration in hadoop.conf-dir. The URL must"
                        + " be absolute.";
        };
    }
}
