@import io.hmsguard.admin.PageHeader
@param PageHeader header
@param io.hmsguard.incident.DashboardPeriod period
@param io.hmsguard.policy.LivePolicy.LoadedPolicy status
@param java.util.List<gg.jte.Content> panels
@param java.util.List<io.hmsguard.admin.PolicyExcerpt.ExcerptLine> excerpt
@template.layout(header = header, title = "Policy", content = @`
    <div class="heading">
        <h1>Policy</h1>
        @template.part.periods(chosen = period, path = "/policy")
    </div>
    <div id="policy" class="stack" data-live>
        @if(!status.problems().isEmpty())
            <section id="problems" class="panel">
                <h2>The file was not loaded</h2>
                <pre>@for(var problem : status.problems())${problem.toString() + "\n"}@endfor</pre>
                @if(!excerpt.isEmpty())
                    <ol class="excerpt">
                        @for(var line : excerpt)
                            <li value="${line.number()}" class="${line.atFault() ? "refused" : ""} ${line.followsGap() ? "gap" : ""}">${line.text()}</li>
                        @endfor
                    </ol>
                @endif
            </section>
        @endif
        @for(var panel : panels)
            ${panel}
        @endfor
        @if(!status.policy().expired().isEmpty())
            <section id="expired" class="panel">
                <h2>Expired rules <span class="note">they do nothing, and can be deleted from the file</span></h2>
                @for(var expiry : status.policy().expired())
                    <p><strong>${expiry.rule()}</strong>, since @template.part.time(at = expiry.at())</p>
                @endfor
            </section>
        @endif
        <section class="panel">
            @if(status.source() == null)
                <p class="empty"><strong>These are the built-in defaults.</strong> Start the guard with <code>--policy FILE</code> to set your own. <code>hms-guard suggest</code> drafts one from the traffic so far.</p>
            @else
                <h2>${status.source().path().toString()} <span class="note">in force, loaded @template.part.time(at = status.loadedAt())</span></h2>
                <pre>${status.source().text()}</pre>
            @endif
        </section>
    </div>
`)
