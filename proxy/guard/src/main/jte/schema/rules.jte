@import io.hmsguard.admin.PageLinks
@import io.hmsguard.config.Values
@import io.hmsguard.incident.TotalsTable.Totals
@param io.hmsguard.schema.SchemaPolicy policy
@param io.hmsguard.incident.DashboardPeriod period
@param java.util.Map<String, Totals> hits
<section class="panel">
  <h2>Schema rules <span class="note">roots: ${policy.roots().isEmpty() ? "none" : policy.roots().stream().map(String::valueOf).collect(java.util.stream.Collectors.joining(", "))}</span></h2>
  <div class="scroll" role="region" aria-label="Schema rules" tabindex="0">
    <table id="schema-rules" class="stacked">
      <thead>
        <tr>
          <th scope="col">Rule</th>
          <th scope="col">Inline</th>
          <th scope="col">Compatibility</th>
          <th scope="col" class="number">Refused</th>
          <th scope="col" class="number">Would be refused</th>
        </tr>
      </thead>
      <tbody>
        !{var rules = policy.rules().rules();}
        @for(int i = 0; i <= rules.size(); i++)
          !{var rule = i < rules.size() ? rules.get(i) : null; var requirements = rule == null ? policy.rules().defaults() : rule.values(); var totals = hits.getOrDefault(requirements.label(), Totals.empty());}
          <tr>
            <td class="fold"><a href="${PageLinks.to("/incidents", "rule", requirements.label(), "period", period.label())}">${requirements.rule()}</a><small>${rule == null ? "everything else" : rule.match().describe()}</small>@if(rule != null)@template.part.shadow(by = io.hmsguard.feature.RuleShadows.shadowOf(rule.match(), rules.subList(0, i)).map(it -> it.rule()).orElse(""))@endif</td>
            <td data-label="Inline">${requirements.inline() ? "yes" : "no"}</td>
            <td data-label="Compatibility">${Values.format(requirements.compatibility())}${requirements.observes() ? " (observed)" : ""}</td>
            <td class="number" data-label="Refused">${Values.format(totals.refused())}</td>
            <td class="number" data-label="Would be refused">${Values.format(totals.of(io.hmsguard.incident.Verdict.WOULD_REFUSE).incidents())}</td>
          </tr>
        @endfor
      </tbody>
    </table>
  </div>
</section>
