package io.hmsguard.admin;

import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentQuery;
import io.hmsguard.incident.IncidentTable;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.util.List;

/** One page of incidents. {@code next} is where the following page starts, or empty on the last. */
public record IncidentPage(List<Incident> incidents, String next) {
    static IncidentPage read(StateStore store, IncidentQuery query, int size) throws StoreException {
        List<Incident> found = store.read(handle -> IncidentTable.list(handle, query, size + 1));
        return found.size() <= size
                ? new IncidentPage(found, "")
                : new IncidentPage(
                        found.subList(0, size),
                        IncidentQuery.Cursor.at(found.get(size - 1)).toString());
    }
}
