package io.hmsguard.admin;

import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentQuery;
import io.hmsguard.incident.IncidentTable;
import io.hmsguard.incident.TotalsTable;
import io.hmsguard.incident.TotalsTable.Dimension;
import io.hmsguard.incident.TrafficTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.store.StateStore;
import io.hmsguard.store.StoreException;
import java.time.Instant;
import java.util.List;

/** What a table's page shows. */
public record TableView(
        TableName name,
        Timeline timeline,
        List<TrafficTable.Usage> callers,
        Instant callersSince,
        List<Incident> latest) {
    private static final int ROWS = 10;

    static TableView read(StateStore store, TableName name, DashboardPeriod period, Instant now) throws StoreException {
        return store.read(handle -> new TableView(
                name,
                new Timeline(period, TotalsTable.overTime(handle, period, Dimension.TABLE, name.toString(), now)),
                TrafficTable.heaviestCallers(handle, name.toString(), period, now, ROWS),
                TrafficTable.countedSince(period, now),
                IncidentTable.list(handle, IncidentQuery.ofTable(name.toString(), period.start(now)), ROWS)));
    }
}
