@import io.hmsguard.admin.PageLinks
@import io.hmsguard.config.Values
@import io.hmsguard.incident.TotalsTable.Totals
@import io.hmsguard.incident.Verdict
@param java.util.List<io.hmsguard.policy.PolicyRule<io.hmsguard.writes.WritesPolicy.Protections>> rules
@param java.util.Map<String, Totals> hits
@param io.hmsguard.incident.DashboardPeriod period
<section class="panel">
    <h2>Write rules <span class="note">the first match wins; counts are for the last ${period.label()}</span></h2>
    <table id="write-rules" class="records">
        <thead>
            <tr>
                <th scope="col">Rule</th>
                <th scope="col">Denies</th>
                <th scope="col" class="number">Refused</th>
                <th scope="col" class="number">Would be refused</th>
            </tr>
        </thead>
        <tbody>
            @for(var rule : rules)
                !{var totals = hits.getOrDefault(rule.values().label(), Totals.empty());}
                <tr>
                    <td><a href="${PageLinks.to("/incidents", "rule", rule.values().label(), "period", period.label())}">${rule.values().rule()}</a><small>${rule.match().describe()}</small>@template.part.shadow(by = io.hmsguard.feature.RuleShadows.shadowOf(rule.match(), rules.subList(0, rules.indexOf(rule))).map(it -> it.rule()).orElse(""))</td>
                    <td data-label="Denies">${rule.values().denyText()}${rule.values().observes() ? " (only observed)" : ""}</td>
                    <td class="number" data-label="Refused">${Values.format(totals.refused())}</td>
                    <td class="number" data-label="Would be refused">${Values.format(totals.of(Verdict.WOULD_REFUSE).incidents())}</td>
                </tr>
            @endfor
        </tbody>
    </table>
</section>
