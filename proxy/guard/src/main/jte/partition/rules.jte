@import io.hmsguard.config.Values
@param io.hmsguard.partition.PartitionPolicy policy
@param io.hmsguard.incident.DashboardPeriod period
@param java.util.Map<String, io.hmsguard.incident.TotalsTable.Totals> hits
@param java.util.Set<String> catalogUsers
<section class="panel">
    <h2>Partition rules <span class="note">the first match wins; counts are for the last ${period.label()}</span></h2>
    <div class="scroll" role="region" aria-label="Rules" tabindex="0">
        <table id="rules" class="stacked">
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
            @for(var rule : io.hmsguard.partition.RuleInEffect.of(policy))
                @template.partition.ruleRow(rule = rule, period = period, hits = hits)
            @endfor
            </tbody>
        </table>
    </div>
    <p class="note">All callers together load at most ${Values.format(policy.maxInFlight())} partitions at once.
        @if(!catalogUsers.isEmpty())
            Impala's catalog users (${String.join(", ", catalogUsers)}) are paced, unless a rule names them.
        @endif
    </p>
</section>
