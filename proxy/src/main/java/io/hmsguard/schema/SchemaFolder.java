package io.hmsguard.schema;

import io.hmsguard.config.Location;
import io.hmsguard.files.Hadoop;
import io.hmsguard.files.Roots;
import io.hmsguard.files.SmallFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's schema file, and the numbered versions beside it. */
final class SchemaFolder {
    private static final Pattern NUMBERED = Pattern.compile("(\\d{1,9})\\.avsc");

    /** One file. The number is 0 if its name is not one. */
    record File(int number, Location location, AvroSchema schema) {
        Evolution.Earlier asEarlier() {
            return new Evolution.Earlier(location.name(), schema);
        }
    }

    private final Hadoop hadoop;
    private final Location current;
    private final List<String> names;

    /** Lists the folder once. A web server's cannot be listed. */
    SchemaFolder(Hadoop hadoop, Location current) throws IOException {
        this.hadoop = hadoop;
        this.current = current;
        this.names = current.isHttp()
                ? List.of()
                : Arrays.stream(hadoop.fileSystem(current).listStatus(Hadoop.path(current.parent())))
                        .map(status -> status.getPath().getName())
                        .filter(name -> numberOf(name) > 0)
                        .sorted(Comparator.comparingInt(SchemaFolder::numberOf))
                        .toList();
    }

    static int numberOf(String name) {
        Matcher numbered = NUMBERED.matcher(name);
        return numbered.matches() ? Integer.parseInt(numbered.group(1)) : 0;
    }

    /** The name of the next version. An unnumbered schema counts as the first. */
    String nextName() {
        return (names.isEmpty() ? 2 : numberOf(names.get(names.size() - 1)) + 1) + ".avsc";
    }

    /**
     * The table's versions, oldest first. Tables may share a folder, so a file counts only if its record has the name of
     * the table's or of the offered one. Files that cannot be used are told to the listener.
     */
    List<File> versions(AvroSchema offered, Consumer<String> warnings) throws IOException {
        List<File> files = new ArrayList<>();
        Set<String> records = new HashSet<>(Set.of(offered.avro().getName()));
        List<Location> locations = new ArrayList<>(names.contains(current.name()) ? List.of() : List.of(current));
        names.forEach(name -> locations.add(current.parent().child(name)));
        for (Location location : locations) {
            try {
                AvroSchema schema =
                        AvroSchema.parse(new SmallFiles(hadoop, SchemaJson.MAX_BYTES).read(location, Roots.ANYWHERE));
                files.add(new File(numberOf(location.name()), location, schema));
                if (location.equals(current)) {
                    records.add(schema.avro().getName());
                    schema.avro()
                            .getAliases()
                            .forEach(alias -> records.add(alias.substring(alias.lastIndexOf('.') + 1)));
                }
            } catch (InvalidSchemaException e) {
                warnings.accept(location + " is left out, since it " + e.problem());
            } catch (FileNotFoundException | NoSuchFileException e) {
                warnings.accept(location + " is left out, since there is no such file");
            }
        }
        return files.stream()
                .filter(file -> records.contains(file.schema.avro().getName()))
                .toList();
    }
}
