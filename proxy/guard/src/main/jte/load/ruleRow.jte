@import io.hmsguard.admin.PageLinks
@import io.hmsguard.config.Values
@import io.hmsguard.incident.TotalsTable.Totals
@import io.hmsguard.incident.Verdict
@param io.hmsguard.load.LoadRule rule
@param String applies
@param String shadowedBy = ""
@param java.util.Map<String, Totals> hits
@param io.hmsguard.incident.DashboardPeriod period
!{var verdict = rule.observes() ? Verdict.WOULD_HOLD_BACK : Verdict.HELD_BACK;}
<tr>
    <td class="fold"><a href="${PageLinks.to("/incidents", "rule", rule.name(), "period", period.label())}">${rule.name()}</a><small>${applies}</small>@template.part.shadow(by = shadowedBy)</td>
    <td data-label="Priority">${Values.format(rule.priority())} @if(rule.observes())<span class="badge would-refuse">observe</span>@endif</td>
    <td class="number" data-label="Calls a second">${Values.format(rule.maxRate())}</td>
    <td class="number" data-label="Connections">${Values.format(rule.maxConnections())}</td>
    <td class="number" data-label="Calls held back">${Values.format(hits.getOrDefault(rule.name(), Totals.empty()).of(verdict).calls())}</td>
</tr>
