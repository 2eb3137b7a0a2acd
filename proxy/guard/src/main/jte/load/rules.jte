@import io.hmsguard.config.Values
@param io.hmsguard.load.LoadPolicy policy
@param io.hmsguard.incident.DashboardPeriod period
@param java.util.Map<String, io.hmsguard.incident.TotalsTable.Totals> hits
<section class="panel">
    <h2>Load <span class="note">the first match wins; counts are for the last ${period.label()}</span></h2>
    <div class="scroll" role="region" aria-label="Load rules" tabindex="0">
        <table id="load-rules" class="stacked">
            <thead>
            <tr>
                <th scope="col">Rule</th>
                <th scope="col">Priority</th>
                <th scope="col" class="number">Calls a second</th>
                <th scope="col" class="number">Connections</th>
                <th scope="col" class="number">Calls held back</th>
            </tr>
            </thead>
            <tbody>
            @for(var rule : policy.rules().rules())
                !{var earlier = policy.rules().rules().subList(0, policy.rules().rules().indexOf(rule));}
                @template.load.ruleRow(rule = rule.values(), shadowedBy = io.hmsguard.feature.RuleShadows.shadowOf(rule.match(), earlier).map(it -> it.name()).orElse(""), applies = rule.match().describe() + (rule.trial() ? "; matching goes on" : ""), hits = hits, period = period)
            @endfor
            @template.load.ruleRow(rule = policy.rules().defaults(), applies = "everything else", hits = hits, period = period)
            </tbody>
        </table>
    </div>
    <p class="note">Bytes in flight, for each metastore: ${Values.formatBytes(policy.maxBytesInFlight())}. A call waits at most ${Values.format(policy.maxWait())}.</p>
</section>
