package io.hmsguard.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.files.AllowedRoots;
import io.hmsguard.files.FailureText;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.files.NewFiles;
import io.hmsguard.files.SmallFiles;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.schema.SchemaEvolution.EarlierSchema;
import io.hmsguard.schema.SchemaFolder.VersionFile;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The numbered file for a table that has no schema URL yet. From there on, {@link SchemaPublisher} takes over.
 *
 * @param isWritten whether the file holds the schema already
 */
public record FirstVersion(AvroSchema schema, Location file, boolean isWritten, CompatibilityReport assessment) {
    /** Versions that a dropped table has left in the folder count, since its data files outlive it too. */
    public static FirstVersion in(
            Location folder, AvroSchema schema, HiveTable table, Compatibility demanded, HadoopFileSystems hadoop)
            throws IOException {
        List<String> notes = new ArrayList<>();
        SchemaFolder files;
        List<VersionFile> versions;
        try {
            files = SchemaFolder.unused(hadoop, folder);
            versions = files.hasNumbers() ? files.versions(schema, notes::add) : List.of();
        } catch (IOException e) {
            throw new IOException("cannot read the schemas in " + folder + ": " + FailureText.describe(e), e);
        }
        VersionFile newest = versions.isEmpty() ? null : versions.get(versions.size() - 1);
        List<EarlierSchema> earlier = new ArrayList<>();
        versions.forEach(version -> earlier.add(version.asEarlier()));
        if (!SchemaEvolution.problems(schema, earlier, demanded.transitive()).isEmpty()) {
            notes.add(folder
                    + " holds the schemas of an earlier table, or of another. Give this table a schema-folder of its own,"
                    + " unless its data files were written with them.");
        }
        EarlierSchema.ofLiteral(table, notes::add).ifPresent(earlier::add);
        boolean isWritten = newest != null && newest.schema().equals(schema);
        Location file = newest != null && isWritten
                ? newest.location()
                : folder.child(files.hasNumbers() ? files.nextName() : SchemaFolder.FIRST_NAME);
        CompatibilityReport assessment = CompatibilityReport.of(schema, table, earlier, demanded, notes)
                .objectingToUrl(file.toString(), "Name another schema-folder.");
        return new FirstVersion(schema, file, isWritten, assessment);
    }

    public void write(HadoopFileSystems hadoop) throws IOException {
        byte[] content = schema.prettyJson().getBytes(UTF_8);
        NewFiles.demandSupport(hadoop, file.parent());
        if (!NewFiles.create(hadoop, file, content)
                && !Arrays.equals(content, new SmallFiles(hadoop, content.length).read(file, AllowedRoots.ANYWHERE))) {
            throw new IOException("someone else has just put another schema there");
        }
    }
}
