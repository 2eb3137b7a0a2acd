package io.hmsguard.metastore;

import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The names of the default catalog's databases and tables, each list fetched once. They confirm a "not found", which a
 * metastore also says when it has lost its backing database.
 */
public final class TableListing {
    /** What the listings say of a table. */
    public enum Presence {
        LISTED,
        /** The table's database is gone, or lists only other tables. */
        ABSENT,
        /** The table's database lists no table at all, which may be true or a failure. */
        EMPTY_DATABASE
    }

    private final CatalogClient catalogClient;
    private final Map<String, Set<String>> tables = new HashMap<>();
    private @Nullable List<String> databases;

    public TableListing(CatalogClient catalogClient) {
        this.catalogClient = catalogClient;
    }

    public List<String> databases() throws IOException {
        if (databases == null) {
            databases = catalogClient.databases();
        }
        return databases;
    }

    public Set<String> tablesIn(String database) throws IOException {
        Set<String> known = tables.get(database);
        if (known == null) {
            known = new LinkedHashSet<>(catalogClient.tables(database));
            tables.put(database, known);
        }
        return known;
    }

    public Presence presenceOf(TableName table) throws IOException {
        if (!databases().contains(table.database())) {
            return Presence.ABSENT;
        }
        Set<String> names = tablesIn(table.database());
        return names.contains(table.table())
                ? Presence.LISTED
                : names.isEmpty() ? Presence.EMPTY_DATABASE : Presence.ABSENT;
    }
}
