package io.hmsguard.split;

import com.google.common.base.CharMatcher;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.thrift.protocol.TType;

/**
 * The sorted names that a pattern matches. They come from {@code get_table_meta}, which loads no table.
 *
 * <p>Hive takes the database's name for a pattern too, so a read of {@code a.b} may also load tables of {@code a_b}.
 */
public record MatchingTables(List<String> names, boolean anyIsManaged) {
    public static final MatchingTables NONE = new MatchingTables(List.of(), false);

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
        List<String> names = new ArrayList<>();
        boolean[] anyIsManaged = {false};
        Struct arguments = database.asArguments().with(3, Value.strings(List.of()));
        metastore.list("get_table_meta", arguments, ReplyShape.LIST, (reader, type, count) -> {
            int kept = Math.min(count, NameFilter.MOST_NAMES);
            for (int i = 0; i < kept; i++) {
                reader.readStruct((id, fieldType) -> {
                    boolean wanted = fieldType == TType.STRING && (id == 2 || id == 3);
                    if (wanted && id == 2) {
                        names.add(Value.text(reader.readShortBinary()));
                    } else if (wanted) {
                        anyIsManaged[0] |= Value.text(reader.readShortBinary()).equals("MANAGED_TABLE");
                    }
                    return wanted;
                });
            }
            reader.skipElements(type, count - kept);
        });
        Collections.sort(names);
        return Optional.of(new MatchingTables(names, anyIsManaged[0]));
    }

    boolean isWhole() {
        return names.size() < NameFilter.MOST_NAMES;
    }
}
