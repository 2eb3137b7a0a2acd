@import io.hmsguard.config.Values
@param io.hmsguard.partition.PartitionPolicy policy
@param io.hmsguard.incident.DashboardPeriod period
@param java.util.Map<String, io.hmsguard.incident.TotalsTable.Totals> hits
@param java.util.Set<String> catalogUsers
<section class="panel">
    <h2>Rules in force <span class="note">the first match wins; counts are for the last ${period.label()}</span></h2>
    <div class="scroll" role="region" aria-label="Rules" tabindex="0">
        <table id="rules">
            <thead>
            <tr>
                <th scope="col">Rule</th>
                <th scope="col">Over the limit</th>
                <th scope="col" class="number">Max partitions</th>
                <th scope="col" class="number">Max names</th>
                <th scope="col" class="number">Served</th>
                <th scope="col" class="number">Refused</th>
                <th scope="col" class="number">Would be refused</th>
                <th scope="col" class="number">Paced</th>
            </tr>
            </thead>
            <tbody>
            @for(var rule : policy.rules().rules())
                @template.partition.ruleRow(limits = rule.values(), applies = rule.match().describe() + (rule.trial() ? "; matching goes on" : ""), hits = hits)
            @endfor
            @template.partition.ruleRow(limits = policy.defaults(), applies = "everything else", hits = hits)
            </tbody>
        </table>
    </div>
    <p class="note">All callers together load at most ${Values.format(policy.maxInFlight())} partitions at once.
        @if(!catalogUsers.isEmpty())
            Impala's catalog users (${String.join(", ", catalogUsers)}) are paced, unless a rule names them.
        @endif
    </p>
</section>
