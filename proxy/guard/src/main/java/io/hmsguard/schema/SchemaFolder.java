package io.hmsguard.schema;

import io.hmsguard.files.AllowedRoots;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.files.SmallFiles;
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

/** A table's schema file, and the numbered versions beside it. */
final class SchemaFolder {
    static final String FIRST_NAME = "1.avsc";

    private static final Pattern NUMBERED = Pattern.compile("(\\d{1,9})\\.avsc");

    private static final String UNDER_WAY = ".publishing.";
    private static final String REFUSED = ".refused.";
    private static final Duration DEAD_AFTER = Duration.ofMinutes(10);

    /** One file. The number is 0 if its name is not one. */
    record VersionFile(int number, Location location, AvroSchema schema) {
        SchemaEvolution.EarlierSchema asEarlier() {
            return new SchemaEvolution.EarlierSchema(location.name(), schema);
        }
    }

    private final HadoopFileSystems hadoop;
    private final Location current;
    private final List<FileStatus> entries;
    private final List<String> names;
    private boolean lacksCurrent;

    /** Lists the folder once. A web server's cannot be listed. */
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

    /** A folder that no table points into yet, and that need not exist. */
    static SchemaFolder unused(HadoopFileSystems hadoop, Location folder) throws IOException {
        boolean exists = hadoop.fileSystem(folder).exists(HadoopFileSystems.path(folder));
        return new SchemaFolder(hadoop, folder.child(FIRST_NAME), exists ? list(hadoop, folder) : List.of());
    }

    private static List<FileStatus> list(HadoopFileSystems hadoop, Location folder) throws IOException {
        return List.of(hadoop.fileSystem(folder).listStatus(HadoopFileSystems.path(folder)));
    }

    /** Whether {@link #versions} found no file where the table points. */
    boolean lacksCurrent() {
        return lacksCurrent;
    }

    /** Whether any number is taken. */
    boolean hasNumbers() {
        return allNames().anyMatch(name -> numberOf(name.replace(REFUSED, "")) > 0);
    }

    private Stream<String> allNames() {
        return entries.stream().map(status -> status.getPath().getName());
    }

    /** Whether some publisher is between writing its file and repointing the table, or has died there. */
    boolean isBeingPublishedTo() {
        return allNames().anyMatch(name -> name.startsWith(UNDER_WAY));
    }

    /** Says that a publication is under way, until that file is deleted. */
    Location announce() throws IOException {
        Location sign = current.parent().child(UNDER_WAY + UUID.randomUUID());
        hadoop.fileSystem(sign).create(HadoopFileSystems.path(sign)).close();
        return sign;
    }

    /** Deletes the signs of publishers that must have died. Call it when the table points to the newest file. */
    void tidy(Instant now) throws IOException {
        for (FileStatus entry : entries) {
            if (entry.getPath().getName().startsWith(UNDER_WAY)
                    && entry.getModificationTime() < now.minus(DEAD_AFTER).toEpochMilli()) {
                hadoop.fileSystem(current).delete(entry.getPath(), false);
            }
        }
    }

    /** Hides a file that the table may not have. Its number stays taken, since a cache may hold what was in it. */
    void withdraw(Location file) throws IOException {
        hadoop.fileSystem(file)
                .rename(
                        HadoopFileSystems.path(file),
                        HadoopFileSystems.path(file.parent().child(REFUSED + file.name())));
    }

    static int numberOf(String name) {
        Matcher numbered = NUMBERED.matcher(name);
        return numbered.matches() ? Integer.parseInt(numbered.group(1)) : 0;
    }

    /** The name of the next version. An unnumbered schema counts as the first. */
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
