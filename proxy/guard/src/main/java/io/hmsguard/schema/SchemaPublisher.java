package io.hmsguard.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.hmsguard.files.FailureText;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.SchemaEvolution.EarlierSchema;
import io.hmsguard.schema.SchemaFolder.VersionFile;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks and publishes a table's next schema, for the command line.
 *
 * <p>The numbered files are the log that orders publishers: each takes the next number by creating a file that cannot
 * be created twice, and one that loses starts again from the winner's schema. Then each points the table at the
 * highest number, and checks again until that holds. So the table ends at the newest file whoever is slower. Meanwhile
 * a marker file tells this state from a table that someone has deliberately pointed at an older file.
 */
public final class SchemaPublisher {
    private static final int MAX_ATTEMPTS = 50;

    /** How a publication ended. */
    public enum PublishStatus {
        PUBLISHED,
        UNCHANGED,
        /** The table had the schema, and only its stored columns have changed. */
        ALIGNED,
        WOULD_PUBLISH,
        REFUSED
    }

    /** The URL names the file that holds the schema, and is empty if the schema was refused. */
    public record PublishResult(PublishStatus status, String url, CompatibilityReport assessment) {
        public static PublishResult refused(CompatibilityReport why) {
            return new PublishResult(PublishStatus.REFUSED, "", why);
        }
    }

    /** The table and its files at one moment. */
    private record PublishedState(
            HiveTable table,
            String url,
            Location file,
            SchemaFolder folder,
            List<VersionFile> versions,
            List<String> notes) {
        Optional<VersionFile> newest() {
            return versions.stream().max(Comparator.comparingInt(VersionFile::number));
        }

        /** Returns the file that the next version builds on. */
        Optional<VersionFile> head() {
            return folder.isBeingPublishedTo()
                    ? newest()
                    : versions.stream()
                            .filter(version -> version.location().equals(file))
                            .findFirst()
                            .or(this::newest);
        }

        List<VersionFile> endingWith(Optional<VersionFile> last) {
            return Stream.concat(versions.stream().filter(version -> !last.equals(Optional.of(version))), last.stream())
                    .toList();
        }

        /** Spells the URL as the table spells its own, which its readers are known to understand. */
        String urlOf(Location sibling) {
            return sibling.equals(file) ? url : url.substring(0, url.lastIndexOf('/') + 1) + sibling.name();
        }

        /** Returns a fully qualified URL, since Flume has a default file system of its own. */
        String fullUrlOf(Location sibling) {
            return Location.parse(url).filter(Location::isPartial).isPresent() ? sibling.toString() : urlOf(sibling);
        }
    }

    private final StoredTable stored;
    private final HadoopFileSystems hadoop;
    private final Compatibility demanded;
    private final List<SchemaVersion> history;

    /** The history holds the versions that a guard has recorded, and is empty if its state is not available. */
    public SchemaPublisher(
            MetastoreClient metastore,
            TableName table,
            HadoopFileSystems hadoop,
            Compatibility demanded,
            List<SchemaVersion> history) {
        this.stored = new StoredTable(metastore, table);
        this.hadoop = hadoop;
        this.demanded = demanded;
        this.history = history;
    }

    public CompatibilityReport check(AvroSchema next) throws IOException {
        HiveTable table = stored.read();
        SchemaSource source = SchemaSource.of(table).orElse(null);
        if (source instanceof SchemaSource.Url) {
            return assess(next, readState(next));
        }
        List<EarlierSchema> earlier = new ArrayList<>(recorded(table));
        List<String> notes = new ArrayList<>();
        EarlierSchema.ofLiteral(table, notes::add).ifPresent(earlier::add);
        if (source == null) {
            notes.add("The table has only columns, and no Avro schema to check against.");
        }
        return CompatibilityReport.of(next, table, earlier, demanded, notes);
    }

    public PublishResult publish(AvroSchema offered, boolean merge, boolean dryRun)
            throws IOException, InvalidSchemaException {
        Location startedFrom = null;
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            PublishedState now = readState(offered);
            if (now.file.isHttp()) {
                throw new IOException(
                        "the table's schema is on a web server, where nothing can be written. Use \"schema check\", and upload the file");
            }
            startedFrom = startedFrom == null ? now.file : startedFrom;
            VersionFile head = now.head().orElse(null);
            AvroSchema next = merge && head != null ? SchemaMerge.merge(head.schema(), offered) : offered;
            VersionFile same = Lists.reverse(now.endingWith(now.head())).stream()
                    .filter(file -> file.schema().equals(next))
                    .findFirst()
                    .orElse(null);
            if (same != null && same.location().equals(now.file)) {
                return alignColumns(now, next, dryRun);
            } else if (same != null && !isAhead(same, now)) {
                // An application with an older schema gets that version's URL, and the table is left alone.
                return new PublishResult(
                        PublishStatus.UNCHANGED,
                        now.fullUrlOf(same.location()),
                        new CompatibilityReport(List.of(), List.of(), now.notes));
            }
            CompatibilityReport assessment = assess(next, now);
            if (head != null && !head.location().equals(startedFrom)) {
                assessment = assessment.objectingToRemovals(head.location().name());
            }
            Location file = same != null ? same.location() : now.file.parent().child(now.folder.nextName());
            assessment = assessment.objectingToUrl(now.urlOf(file), "Move the folder, and set avro.schema.url.");
            if (!assessment.isSafe()) {
                return PublishResult.refused(assessment);
            } else if (dryRun) {
                return new PublishResult(PublishStatus.WOULD_PUBLISH, now.fullUrlOf(file), assessment);
            }
            if (attempt == 0) {
                now.folder.demandSafeWrites();
            }
            Location marker = now.folder.startPublishing();
            Optional<PublishResult> result =
                    same != null || now.folder.create(file, next.prettyJson().getBytes(UTF_8))
                            ? finish(now, file, same == null, next, assessment)
                            : Optional.empty();
            now.folder.endPublishing(marker);
            if (result.isPresent()) {
                return result.get();
            }
        }
        throw new IOException("other publishers took the next number " + MAX_ATTEMPTS + " times in a row. Try again");
    }

    /** The stored columns fall behind when a file is overwritten, or a URL is set without them. */
    private PublishResult alignColumns(PublishedState now, AvroSchema schema, boolean dryRun) throws IOException {
        List<ColumnDifference> drift = now.table.columns().isEmpty()
                ? List.of()
                : ColumnDifference.between(now.table.columns(), schema.columns());
        List<String> notes = new ArrayList<>(now.notes);
        boolean aligned = false;
        if (!drift.isEmpty() && dryRun) {
            notes.add("The stored columns differ from the schema, and would be brought in line.");
        } else if (!drift.isEmpty()
                && !now.folder.isBeingPublishedTo()
                && stored.read().isSameAs(now.table)) {
            Optional<String> objection = stored.alignColumns(now.table, schema);
            objection.ifPresent(why -> notes.add("The stored columns are left as they were: " + why));
            aligned = objection.isEmpty();
        }
        return new PublishResult(
                aligned ? PublishStatus.ALIGNED : PublishStatus.UNCHANGED,
                now.fullUrlOf(now.file),
                new CompatibilityReport(aligned ? drift : List.of(), List.of(), notes));
    }

    /** Returns whether the file is the newest, and the table does not point to it yet. */
    private static boolean isAhead(VersionFile file, PublishedState now) {
        boolean follows = SchemaFolder.numberOf(now.file.name()) > 0 || now.folder.isBeingPublishedTo();
        return follows
                && now.newest().equals(Optional.of(file))
                && !file.location().equals(now.file);
    }

    /** Points the table to the newest file. Returns empty if another publisher has withdrawn this file meanwhile. */
    private Optional<PublishResult> finish(
            PublishedState before, Location file, boolean ours, AvroSchema schema, CompatibilityReport assessment)
            throws IOException {
        List<String> notes = new ArrayList<>();
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            PublishedState now = readState(schema);
            VersionFile newest = now.newest().orElse(null);
            if (newest == null
                    || now.versions.stream()
                            .noneMatch(version -> version.location().equals(file))) {
                return Optional.empty();
            } else if (newest.location().equals(now.file)) {
                now.folder.deleteStaleMarkers(InstantSource.system().instant());
                return Optional.of(new PublishResult(
                        PublishStatus.PUBLISHED, before.fullUrlOf(file), assessment.withWarnings(notes)));
            }
            try {
                stored.repoint(now.table, now.urlOf(newest.location()), newest.schema(), notes::add);
            } catch (MetastoreError refusal) {
                if (stored.read().isSameAs(now.table) && !StoredTable.isRace(refusal)) {
                    if (ours) {
                        now.folder.withdraw(file);
                    }
                    return Optional.of(PublishResult.refused(
                            assessment.withProblem("The table was not changed: " + refusal.getMessage())));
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

    private CompatibilityReport assess(AvroSchema next, PublishedState now) {
        CompatibilityReport assessment =
                CompatibilityReport.of(next, now.table, earlier(now, now.endingWith(now.head())), demanded, now.notes);
        boolean recorded =
                history.stream().anyMatch(version -> version.source().equals(new SchemaSource.Url(now.url).describe()));
        return now.folder.lacksCurrent() && !recorded && demanded != Compatibility.NONE
                ? assessment.withProblem("The table's schema " + now.file + " is missing, so nothing can be checked"
                        + " against it. Restore it, or pass --compatibility none.")
                : assessment;
    }

    private List<EarlierSchema> earlier(PublishedState now, List<VersionFile> files) {
        return Stream.concat(recorded(now.table).stream(), files.stream().map(VersionFile::asEarlier))
                .toList();
    }

    private List<EarlierSchema> recorded(HiveTable table) {
        return SchemaVersion.baseline(history.stream()
                .filter(version -> version.isOfTableCreatedAt(table.createTime()))
                .toList());
    }

    /** Reading the files takes a while, so the table is read before and after, until the two agree. */
    private PublishedState readState(AvroSchema offered) throws IOException {
        HiveTable table = stored.read();
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            PublishedState snapshot = readState(table, offered);
            table = stored.read();
            if (table.isSameAs(snapshot.table)) {
                return snapshot;
            }
        }
        throw new IOException("others keep changing the table. Try again");
    }

    private PublishedState readState(HiveTable table, AvroSchema offered) throws IOException {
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
            return new PublishedState(table, url.text(), file, folder, folder.versions(offered, notes::add), notes);
        } catch (IOException e) {
            throw new IOException("cannot read the schemas in " + file.parent() + ": " + FailureText.describe(e), e);
        }
    }
}
