@import io.hmsguard.admin.PageHeader
@import io.hmsguard.config.Values
@param PageHeader frame
@param io.hmsguard.incident.DashboardPeriod period
@param java.util.Map<String, io.hmsguard.incident.TotalsTable.Totals> hits
@param java.util.Set<String> catalogUsers
!{var status = frame.policy(); var policy = status.policy();}
@template.layout(frame = frame, title = "Policy", content = @`
    <div class="heading">
        <h1>Policy</h1>
        @template.part.periods(chosen = period, path = "/policy")
    </div>
    <div id="policy" class="stack" data-live>
        @if(!status.problems().isEmpty())
            <section id="problems" class="panel">
                <h2>The file was not loaded</h2>
                <pre>@for(var problem : status.problems())${problem.toString() + "\n"}@endfor</pre>
            </section>
        @endif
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
                    @for(var rule : policy.rules())
                        @template.part.ruleRow(limits = rule.limits(), applies = rule.match().describe() + (rule.trial() ? "; matching goes on" : ""), hits = hits)
                    @endfor
                    @template.part.ruleRow(limits = policy.defaults(), applies = "everything else", hits = hits)
                    </tbody>
                </table>
            </div>
            <p class="note">All callers together load at most ${Values.format(policy.maxInFlight())} partitions at once.
                @if(!catalogUsers.isEmpty())
                    Impala's catalog users (${String.join(", ", catalogUsers)}) are paced, unless a rule names them.
                @endif
            </p>
        </section>
        @if(policy.schemas().isUsed())
      @template.part.schemaRules(policy = policy.schemas(), hits = hits)
    @endif
    <section class="panel">
      @if(status.source() == null)
                <p class="empty"><strong>These are the built-in defaults.</strong> Start the guard with <code>--policy FILE</code> to set your own. <code>hms-guard suggest</code> drafts one from the traffic so far.</p>
            @else
                <h2>${status.source().path().toString()} <span class="note">loaded @template.part.time(at = status.loadedAt())</span></h2>
                <pre>${status.source().text()}</pre>
            @endif
        </section>
    </div>
`)
