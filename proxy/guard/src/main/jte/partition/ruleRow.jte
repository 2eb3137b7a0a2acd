@import io.hmsguard.admin.PageLinks
@import io.hmsguard.config.Values
@import io.hmsguard.incident.TotalsTable.Totals
@import io.hmsguard.incident.Verdict
@param io.hmsguard.partition.PartitionLimits limits
@param String applies
@param java.util.Map<String, Totals> hits
!{var totals = hits.getOrDefault(limits.rule(), Totals.empty());}
<tr>
    <td class="wrap"><a href="${PageLinks.to("/incidents", "rule", limits.rule())}">${limits.rule()}</a><small>${applies}</small></td>
    <td><span class="badge ${limits.observes() ? "would-refuse" : limits.paces() ? "paced" : "refused"}">${limits.observes() ? "observe" : Values.format(limits.overLimit())}</span></td>
    <td class="number">${Values.format(limits.maxPartitions())}<small>within ${Values.format(limits.window())}</small></td>
    <td class="number">${Values.format(limits.maxNames())}</td>
    <td class="number">${Values.format(totals.of(Verdict.SERVED).calls())}</td>
    <td class="number">${Values.format(totals.refused())}</td>
    <td class="number">${Values.format(totals.of(Verdict.WOULD_REFUSE).incidents())}</td>
    <td class="number">${Values.format(totals.of(Verdict.PACED).incidents())}</td>
</tr>
