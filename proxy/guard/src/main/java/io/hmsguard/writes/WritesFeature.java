package io.hmsguard.writes;

import gg.jte.Content;
import io.hmsguard.feature.Feature;
import io.hmsguard.feature.Templates;
import io.hmsguard.incident.Cause;
import io.hmsguard.incident.DashboardPeriod;
import io.hmsguard.incident.Incident;
import io.hmsguard.incident.IncidentTracker;
import io.hmsguard.incident.TotalsTable;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.Metrics;
import io.hmsguard.policy.Policy;
import io.hmsguard.policy.PolicyRule;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The feature that protects tables from drops and other writes. */
public record WritesFeature(Supplier<WritesPolicy> policy, IncidentTracker incidents, Metrics metrics)
        implements Feature {
    @Override
    public List<CallFilter> open(Connection connection) {
        return List.of(new WriteRulesFilter(policy, incidents, metrics, connection));
    }

    @Override
    public Optional<Content> policyPanel(
            Policy loaded, DashboardPeriod period, Map<String, TotalsTable.Totals> totalsByRule) {
        return Optional.of(loaded.section(WritesPolicy.class).rules().rules())
                .filter(rules -> !rules.isEmpty())
                .map(rules ->
                        Templates.fill("writes/rules", Map.of("rules", rules, "hits", totalsByRule, "period", period)));
    }

    /** Leaves out the rules after one that decides for every caller, since they never apply to this table. */
    @Override
    public Optional<Content> tablePanel(TableName table) {
        List<PolicyRule<WritesPolicy.Protections>> rules = new ArrayList<>();
        for (PolicyRule<WritesPolicy.Protections> rule : policy.get().rules().covering(table)) {
            rules.add(rule);
            if (!rule.trial() && rule.match().alwaysMatches(table)) {
                break;
            }
        }
        return rules.isEmpty() ? Optional.empty() : Optional.of(Templates.fill("writes/table", Map.of("rules", rules)));
    }

    @Override
    public Optional<Content> incidentPanel(Incident incident) {
        return incident.details().cause() == Cause.WRITE_DENIED
                ? Optional.of(Templates.fill("writes/incident", Map.of("details", incident.details())))
                : Optional.empty();
    }
}
