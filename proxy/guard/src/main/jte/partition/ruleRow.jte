@import io.hmsguard.admin.PageLinks
@import io.hmsguard.config.Values
@import io.hmsguard.incident.TotalsTable.Totals
@import io.hmsguard.incident.Verdict
@param io.hmsguard.partition.RuleInEffect rule
@param io.hmsguard.incident.DashboardPeriod period
@param java.util.Map<String, Totals> hits
!{var limits = rule.limits(); var totals = hits.getOrDefault(limits.rule(), Totals.empty());}
<tr>
    <td class="fold"><a href="${PageLinks.to("/incidents", "rule", limits.rule(), "period", period.label())}">${limits.rule()}</a><small>${rule.applies()}</small>@template.part.shadow(by = rule.shadowedBy())</td>
    <td data-label="Over the limit"><span class="badge ${rule.tone()}">${rule.action()}</span></td>
    <td class="number" data-label="Max partitions">${Values.format(limits.maxPartitions())}<small>within ${Values.format(limits.window())}</small></td>
    <td class="number" data-label="Max names">${Values.format(limits.maxNames())}</td>
    <td class="number" data-label="Served">${Values.format(totals.of(Verdict.SERVED).calls())}</td>
    <td class="number" data-label="Refused">${Values.format(totals.refused())}</td>
    <td class="number" data-label="Would be refused">${Values.format(totals.of(Verdict.WOULD_REFUSE).incidents())}</td>
    <td class="number" data-label="Paced">${Values.format(totals.of(Verdict.PACED).incidents())}</td>
</tr>
