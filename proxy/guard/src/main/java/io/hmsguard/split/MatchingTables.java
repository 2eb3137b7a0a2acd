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
import org.apache.thrift.protocol.TType;

/** The sorted names that a pattern matches. They come from {@code get_table_meta}, which loads no table. */
public record MatchingTables(List<String> names, boolean anyIsManaged) {
    public static final MatchingTables NONE = new MatchingTables(List.of(), false);

    /** Finds none where the call loads few tables or none, so that it runs as it is. */
    public static MatchingTables of(TablesRequest request, MetastoreClient metastore, int few) throws IOException {
        String pattern = request.pattern().orElse("");
        TableRef database = new TableRef(request.database(), pattern);
        if ((!pattern.contains("*") && CharMatcher.is('|').countIn(pattern) < few)
                // The probe might take any other name for a pattern of databases, or for none.
                || !database.bareDatabase().matches("\\w+")
                || !metastore.version().startsWith("4.")) {
            return NONE;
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
        return new MatchingTables(names, anyIsManaged[0]);
    }

    boolean isWhole() {
        return names.size() < NameFilter.MOST_NAMES;
    }
}
