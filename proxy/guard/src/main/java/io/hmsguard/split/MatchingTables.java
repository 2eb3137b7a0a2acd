package io.hmsguard.split;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.CharMatcher;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.thrift.protocol.TType;

/**
 * The tables that a read by pattern loads. They come from {@code get_table_meta}, which loads none.
 *
 * <p>Hive takes the database's name for a pattern too, so a read of {@code a.b} also loads tables of {@code a_b}.
 *
 * @param names sorted, with a name once for each database that has it
 * @param isWhole whether the list is short enough to have been kept
 */
public record MatchingTables(List<String> names, boolean anyIsManaged, boolean isWhole) {
    public static final MatchingTables NONE = new MatchingTables(List.of(), false, true);

    private record TableMeta(String database, String name, boolean isManaged) {
        static TableMeta read(WireReader reader) throws IOException {
            String[] fields = {"", "", ""};
            reader.readStruct((id, type) -> {
                boolean wanted = type == TType.STRING && id >= 1 && id <= fields.length;
                if (wanted) {
                    fields[id - 1] = Value.text(reader.readShortBinary());
                }
                return wanted;
            });
            return new TableMeta(fields[0], fields[1], fields[2].equals("MANAGED_TABLE"));
        }
    }

    /**
     * Finds none where the call loads few tables or none, so that it runs as it is. Returns empty if the database's
     * name could have the probe list any number of databases.
     */
    public static Optional<MatchingTables> of(TablesRequest request, MetastoreClient metastore, int few)
            throws IOException {
        String pattern = request.pattern().orElse("");
        TableRef database = new TableRef(request.database(), pattern);
        if ((!pattern.contains("*") && CharMatcher.is('|').countIn(pattern) < few)
                || database.bareDatabase().isEmpty()
                || !metastore.version().startsWith("4.")) {
            return Optional.of(NONE);
        } else if (CharMatcher.anyOf("*|").matchesAnyOf(database.bareDatabase())) {
            return Optional.empty();
        }
        List<TableMeta> found = new ArrayList<>();
        Struct arguments = database.asArguments().with(3, Value.strings(List.of()));
        metastore.list("get_table_meta", arguments, ReplyShape.LIST, (reader, type, count) -> {
            int kept = Math.min(count, NameFilter.MOST_NAMES);
            for (int i = 0; i < kept; i++) {
                found.add(TableMeta.read(reader));
            }
            reader.skipElements(type, count - kept);
        });
        boolean isWhole = found.size() < NameFilter.MOST_NAMES;
        if (isWhole && !request.returnsTables()) {
            // These calls first take the names from that one database, and load only tables with such a name.
            Set<String> own = found.stream()
                    .filter(table -> table.database.equalsIgnoreCase(
                            database.bareDatabase().trim()))
                    .map(TableMeta::name)
                    .collect(toSet());
            found.removeIf(table -> !own.contains(table.name));
        }
        return Optional.of(new MatchingTables(
                found.stream().map(TableMeta::name).sorted().toList(),
                found.stream().anyMatch(TableMeta::isManaged),
                isWhole));
    }
}
