package io.hmsguard.doctor;

import com.google.common.primitives.Longs;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableRef;
import java.io.IOException;
import java.util.List;

/** Looks at the metastore's own settings. */
public final class MetastoreCheck {
    private static final String LIMIT = "hive.metastore.limit.partition.request";

    private MetastoreCheck() {}

    public static List<String> advice(MetastoreClient metastore) throws IOException {
        try {
            Long limit = Longs.tryParse(metastore.setting(LIMIT, "-1").strip());
            if (limit == null || limit >= 0 || metastore.isHive4OrLater(new TableRef("default", "none"))) {
                return List.of();
            }
        } catch (MetastoreError e) {
            if (String.valueOf(e.getMessage()).startsWith("hms-guard:")) {
                throw e; // A guard on the way may not act for this user, and says why only once.
            }
            // The metastore hides its settings, or has Hive 4's method and says that there is no such table.
            return List.of();
        }
        return List.of(
                "Set " + LIMIT + " on this metastore. Before Hive 4, a guard cannot count the partitions that"
                        + " a Hive query's filter selects, so only that limit stops the first such query that selects too many.");
    }
}
