package io.hmsguard.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.hmsguard.config.Compatibility;
import io.hmsguard.config.Location;
import io.hmsguard.files.Hadoop;
import io.hmsguard.files.NewFiles;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks and publishes a table's next schema, for the command line.
 *
 * <p>The numbered files are the log that orders publishers: each takes the next number by creating a file that cannot
 * be created twice, and one that loses starts again from the winner's schema. Then each points the table at the
 * highest number, and looks again until that holds. So the table ends at the newest file whoever is slower, and a
 * publisher that dies between the two steps is finished by the next.
 */
public final class Publisher {
    private static final int MAX_ATTEMPTS = 50;

    /** How a publication ended. */
    public enum Status {
        PUBLISHED,
        UNCHANGED,
        WOULD_PUBLISH,
        REFUSED
    }

    /** The URL is the file that holds the schema; empty if it was refused. */
    public record Result(Status status, String url, Assessment assessment) {
        public static Result refused(Assessment why) {
            return new Result(Status.REFUSED, "", why);
        }
    }

    /** The table and its files at one moment. */
    private record Snapshot(
            HiveTable table,
            String url,
            Location file,
            SchemaFolder folder,
            List<SchemaFolder.File> versions,
            List<String> notes) {
        Optional<SchemaFolder.File> head() {
            return versions.isEmpty() ? Optional.empty() : Optional.of(versions.get(versions.size() - 1));
        }

        /** Written the way that the table writes its URL, which its readers are known to understand. */
        String urlOf(Location sibling) {
            return sibling.equals(file) ? url : url.substring(0, url.lastIndexOf('/') + 1) + sibling.name();
        }

        /** In full, since Flume has a default file system of its own. */
        String fullUrlOf(Location sibling) {
            return Location.parse(url).filter(Location::isPartial).isPresent() ? sibling.toString() : urlOf(sibling);
        }
    }

    private final StoredTable stored;
    private final Hadoop hadoop;
    private final Compatibility demanded;
    private final List<SchemaVersion> history;
    private @Nullable Location created;

    /** The history is what a guard has recorded, if its state is at hand. */
    public Publisher(
            MetastoreClient metastore,
            TableName table,
            Hadoop hadoop,
            Compatibility demanded,
            List<SchemaVersion> history) {
        this.stored = new StoredTable(metastore, table);
        this.hadoop = hadoop;
        this.demanded = demanded;
        this.history = history;
    }

    public Assessment check(AvroSchema next) throws IOException {
        HiveTable table = stored.read();
        SchemaSource source = SchemaSource.of(table).orElse(null);
        if (source instanceof SchemaSource.Url) {
            return assess(next, look(table, next));
        }
        List<Evolution.Earlier> earlier = new ArrayList<>(recorded(table));
        List<String> notes = new ArrayList<>();
        try {
            if (source instanceof SchemaSource.Literal literal) {
                earlier.add(new Evolution.Earlier("the table's literal", AvroSchema.parse(literal.text())));
            } else {
                notes.add("The table has only columns, and no Avro schema to check against.");
            }
        } catch (InvalidSchemaException e) {
            notes.add("The table's literal is left out, since it " + e.problem());
        }
        return Assessment.of(next, table, earlier, demanded, notes);
    }

    public Result publish(AvroSchema offered, boolean merge, boolean dryRun)
            throws IOException, InvalidSchemaException {
        Location startedFrom = null;
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            Snapshot now = look(stored.read(), offered);
            if (now.file.isHttp()) {
                throw new IOException(
                        "the table's schema is on a web server, where nothing can be written. Use \"schema check\", and upload the file");
            }
            startedFrom = startedFrom == null ? now.file : startedFrom;
            SchemaFolder.File head = now.head().orElse(null);
            AvroSchema next = merge && head != null ? SchemaMerge.merge(head.schema(), offered) : offered;
            SchemaFolder.File same = Lists.reverse(now.versions).stream()
                    .filter(file -> file.schema().equals(next))
                    .findFirst()
                    .orElse(null);
            if (same != null) {
                return republish(now, same, dryRun);
            }
            Assessment assessment = assess(next, now);
            if (head != null && !head.location().equals(startedFrom)) {
                assessment = assessment.objectingToRemovals(head.location().name());
            }
            Location file = now.file.parent().child(now.folder.nextName());
            if (!assessment.isSafe()) {
                return Result.refused(assessment);
            } else if (dryRun) {
                return new Result(Status.WOULD_PUBLISH, now.fullUrlOf(file), assessment);
            } else if (NewFiles.create(hadoop, file, next.prettyJson().getBytes(UTF_8))) {
                created = file;
                return finish(now, file, next, assessment);
            }
        }
        throw new IOException("other publishers took the next number " + MAX_ATTEMPTS + " times in a row. Try again");
    }

    /** An application that starts with an older schema gets that version's URL, and the table stays as it is. */
    private Result republish(Snapshot now, SchemaFolder.File same, boolean dryRun) throws IOException {
        Assessment nothing = new Assessment(List.of(), List.of(), now.notes);
        boolean unfinished =
                now.head().equals(Optional.of(same)) && !same.location().equals(now.file);
        if (!unfinished) {
            return new Result(Status.UNCHANGED, now.fullUrlOf(same.location()), nothing);
        }
        Assessment assessment = Assessment.of(
                same.schema(),
                now.table,
                earlier(now, now.versions.subList(0, now.versions.size() - 1)),
                demanded,
                now.notes);
        return !assessment.isSafe()
                ? Result.refused(assessment)
                : dryRun
                        ? new Result(Status.WOULD_PUBLISH, now.fullUrlOf(same.location()), assessment)
                        : finish(now, same.location(), same.schema(), assessment);
    }

    private Result finish(Snapshot before, Location file, AvroSchema schema, Assessment assessment) throws IOException {
        List<String> notes = new ArrayList<>();
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            Snapshot now = look(stored.read(), schema);
            SchemaFolder.File head = now.head().orElse(null);
            if (head == null || head.location().equals(now.file)) {
                return new Result(Status.PUBLISHED, before.fullUrlOf(file), assessment.withWarnings(notes));
            }
            try {
                stored.repoint(now.table, now.urlOf(head.location()), head.schema(), notes::add);
            } catch (MetastoreError refusal) {
                if (stored.read().struct().toValue().equals(now.table.struct().toValue())
                        && !StoredTable.isRace(refusal)) {
                    withdraw(file, head);
                    return Result.refused(assessment.withProblem("The table was not changed: " + refusal.getMessage()));
                }
            } catch (IOException e) {
                throw new IOException(
                        file + " is written, but the table may not point to it: " + e.getMessage()
                                + ". Run this again to finish",
                        e);
            }
        }
        throw new IOException(file + " is written, but others kept changing the table. Run this again to finish");
    }

    /** Left in place, it would count as a version for every later publisher. */
    private void withdraw(Location file, SchemaFolder.File head) throws IOException {
        if (file.equals(created) && head.location().equals(file)) {
            hadoop.fileSystem(file).delete(Hadoop.path(file), false);
        }
    }

    private Assessment assess(AvroSchema next, Snapshot now) {
        return Assessment.of(next, now.table, earlier(now, now.versions), demanded, now.notes);
    }

    private List<Evolution.Earlier> earlier(Snapshot now, List<SchemaFolder.File> files) {
        return Stream.concat(recorded(now.table).stream(), files.stream().map(SchemaFolder.File::asEarlier))
                .toList();
    }

    private List<Evolution.Earlier> recorded(HiveTable table) {
        return SchemaVersion.baseline(history.stream()
                .filter(version -> version.isOfTableCreatedAt(table.createTime()))
                .toList());
    }

    private Snapshot look(HiveTable table, AvroSchema offered) throws IOException {
        SchemaSource.Url url = SchemaSource.urlOf(table)
                .orElseThrow(() -> new IOException("the table does not take its schema from a URL. Put its schema"
                        + " in a file named 1.avsc, set avro.schema.url to that, and unset avro.schema.literal"));
        Location file = Location.parse(url.text())
                .map(hadoop::qualify)
                .orElseThrow(
                        () -> new IOException(
                                "the table's avro.schema.url is a relative path or holds a password. Set it to an absolute path or URL"));
        try {
            List<String> notes = new ArrayList<>();
            SchemaFolder folder = new SchemaFolder(hadoop, file);
            return new Snapshot(table, url.text(), file, folder, folder.versions(offered, notes::add), notes);
        } catch (IOException e) {
            throw new IOException("cannot read the schemas in " + file.parent() + ": " + Hadoop.describe(e), e);
        }
    }
}
