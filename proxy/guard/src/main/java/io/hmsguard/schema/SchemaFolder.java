package io.hmsguard.schema;

import io.hmsguard.files.AllowedRoots;
import io.hmsguard.files.FailureText;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.files.NewFiles;
import io.hmsguard.files.SmallFiles;
import io.hmsguard.schema.SchemaEvolution.EarlierSchema;
import io.hmsguard.warehouse.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.CallableRaisingIOE;

/** A table's schema file, and the numbered versions beside it. */
final class SchemaFolder {
    static final String FIRST_NAME = "1.avsc";

    private static final Pattern NUMBERED = Pattern.compile("(\\d{1,9})\\.avsc");

    private static final String UNDER_WAY = ".publishing.";
    private static final String REFUSED = ".refused.";
    private static final Duration DEAD_AFTER = Duration.ofMinutes(10);

    /** A schema file. The number is 0 if the file's name is not numbered. */
    record VersionFile(int number, Location location, AvroSchema schema) {
        EarlierSchema asEarlier() {
            return new EarlierSchema(location.name(), schema);
        }
    }

    private final HadoopFileSystems hadoop;
    private final Location current;
    private final List<FileStatus> entries;
    private final List<String> names;
    private boolean lacksCurrent;

    /** Lists the folder once. A folder on a web server cannot be listed, so it counts as empty. */
    SchemaFolder(HadoopFileSystems hadoop, Location current) throws IOException {
        this(hadoop, current, current.isHttp() ? List.of() : list(hadoop, current.parent()));
    }

    private SchemaFolder(HadoopFileSystems hadoop, Location current, List<FileStatus> entries) {
        this.hadoop = hadoop;
        this.current = current;
        this.entries = entries;
        this.names = allNames()
                .filter(name -> numberOf(name) > 0)
                .sorted(Comparator.comparingInt(SchemaFolder::numberOf))
                .toList();
    }

    /** Lists a folder that no table points into yet, and that need not exist. */
    static SchemaFolder unused(HadoopFileSystems hadoop, Location folder) throws IOException {
        boolean exists = hadoop.fileSystem(folder).exists(HadoopFileSystems.path(folder));
        return new SchemaFolder(hadoop, folder.child(FIRST_NAME), exists ? list(hadoop, folder) : List.of());
    }

    private static List<FileStatus> list(HadoopFileSystems hadoop, Location folder) throws IOException {
        return List.of(hadoop.fileSystem(folder).listStatus(HadoopFileSystems.path(folder)));
    }

    /** Returns whether {@link #versions} found no file where the table points. */
    boolean lacksCurrent() {
        return lacksCurrent;
    }

    boolean hasNumbers() {
        return allNames().anyMatch(name -> numberOf(name.replace(REFUSED, "")) > 0);
    }

    private Stream<String> allNames() {
        return entries.stream().map(status -> status.getPath().getName());
    }

    /** Returns whether a publisher is between writing its file and repointing the table, or has died there. */
    boolean isBeingPublishedTo() {
        return allNames().anyMatch(name -> name.startsWith(UNDER_WAY));
    }

    /** Fails if the folder is on a store where two publishers could take one number. */
    void demandSafeWrites() throws IOException {
        change("cannot publish to " + current.parent(), () -> {
            NewFiles.demandSupport(hadoop, current.parent());
            return true;
        });
    }

    /** Creates and returns a marker file, which tells other publishers that a publication is under way. */
    Location startPublishing() throws IOException {
        Location marker = current.parent().child(UNDER_WAY + UUID.randomUUID());
        return change("cannot publish to " + current.parent(), () -> {
            hadoop.fileSystem(marker).create(HadoopFileSystems.path(marker)).close();
            return marker;
        });
    }

    /** Returns false if another publisher has taken the name. */
    boolean create(Location file, byte[] content) throws IOException {
        return change("cannot write " + file, () -> NewFiles.create(hadoop, file, content));
    }

    void endPublishing(Location marker) throws IOException {
        delete(HadoopFileSystems.path(marker));
    }

    private void delete(Path marker) throws IOException {
        change(
                "the table may have its new schema, but " + marker + " cannot be deleted",
                () -> hadoop.fileSystem(current).delete(marker, false));
    }

    private static <T> T change(String failure, CallableRaisingIOE<T> work) throws IOException {
        try {
            return work.apply();
        } catch (IOException e) {
            throw new IOException(failure + ": " + FailureText.describe(e), e);
        }
    }

    /** Deletes the markers of publishers that must have died. Call it when the table points to the newest file. */
    void deleteStaleMarkers(Instant now) throws IOException {
        for (FileStatus entry : entries) {
            if (entry.getPath().getName().startsWith(UNDER_WAY)
                    && entry.getModificationTime() < now.minus(DEAD_AFTER).toEpochMilli()) {
                delete(entry.getPath());
            }
        }
    }

    /** Hides a refused file. Its number stays taken, since a cache may still hold its content. */
    void withdraw(Location file) throws IOException {
        Location hidden = file.parent().child(REFUSED + file.name());
        change(
                "the table was not changed, and " + file + " cannot be renamed to " + hidden.name(),
                () -> hadoop.fileSystem(file).rename(HadoopFileSystems.path(file), HadoopFileSystems.path(hidden)));
    }

    static int numberOf(String name) {
        Matcher numbered = NUMBERED.matcher(name);
        return numbered.matches() ? Integer.parseInt(numbered.group(1)) : 0;
    }

    /** Returns the next version's file name. An unnumbered schema counts as the first. */
    String nextName() {
        return (allNames().mapToInt(name -> numberOf(name.replace(REFUSED, ""))).reduce(1, Math::max) + 1) + ".avsc";
    }

    /**
     * The table's versions, oldest first. Tables may share a folder, so a file counts only if its record has the name of
     * the table's or of the offered one. Files that cannot be used are told to the listener.
     */
    List<VersionFile> versions(AvroSchema offered, Consumer<String> warnings) throws IOException {
        List<VersionFile> files = new ArrayList<>();
        Set<String> records = new HashSet<>(Set.of(offered.avro().getName()));
        List<Location> locations = new ArrayList<>(names.contains(current.name()) ? List.of() : List.of(current));
        names.forEach(name -> locations.add(current.parent().child(name)));
        for (Location location : locations) {
            try {
                AvroSchema schema = AvroSchema.parse(
                        new SmallFiles(hadoop, SchemaJson.MAX_BYTES).read(location, AllowedRoots.ANYWHERE));
                files.add(new VersionFile(numberOf(location.name()), location, schema));
                if (location.equals(current)) {
                    records.add(schema.avro().getName());
                    schema.avro()
                            .getAliases()
                            .forEach(alias -> records.add(alias.substring(alias.lastIndexOf('.') + 1)));
                }
            } catch (InvalidSchemaException e) {
                warnings.accept(location + " is left out, since it " + e.problem());
            } catch (FileNotFoundException | NoSuchFileException e) {
                lacksCurrent |= location.equals(current);
                warnings.accept(location + " is left out, since there is no such file");
            }
        }
        return files.stream()
                .filter(file -> records.contains(file.schema.avro().getName()))
                .toList();
    }
}
