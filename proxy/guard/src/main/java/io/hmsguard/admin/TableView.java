package io.hmsguard.admin;

import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentQuery;
import io.hmsguard.incident.IncidentTable;
import io.hmsguard.incident.TotalsTable;
import io.hmsguard.incident.TotalsTable.Dimension;
import io.hmsguard.incident.TrafficTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.partition.TableInspector;
import io.hmsguard.policy.Policy;
import io.hmsguard.store.StoreException;
import java.time.Instant;
import java.util.List;

/** What a table's page shows. The rules are those whose patterns can match it. */
public record TableView(
        TableName name,
        TableInspector.Description description,
        List<Policy.Rule> rules,
        Timeline timeline,
        List<TrafficTable.Usage> callers,
        List<Incident> latest) {
    private static final int ROWS = 10;

    static TableView read(Sources sources, TableName name, DashboardPeriod period) throws StoreException {
        Instant now = sources.clock().instant();
        TableInspector.Description description = sources.tables().describe(name);
        return sources.store()
                .read(handle -> new TableView(
                        name,
                        description,
                        sources.policy().current().rules().stream()
                                .filter(rule -> rule.match().covers(name))
                                .toList(),
                        new Timeline(
                                period, TotalsTable.overTime(handle, period, Dimension.TABLE, name.toString(), now)),
                        TrafficTable.heaviestCallers(handle, name.toString(), period.start(now), ROWS),
                        IncidentTable.list(handle, IncidentQuery.ofTable(name.toString(), period.start(now)), ROWS)));
    }
}
