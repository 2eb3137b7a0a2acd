@import io.hmsguard.admin.*
@import io.hmsguard.config.Values
@import io.hmsguard.incident.Verdict
@param PageHeader header
@param Overview view
@param String listen
@param java.util.List<gg.jte.Content> panels
!{var span = view.timeline().period().label(); var totals = view.totals(); var load = view.load();}
@template.layout(header = header, title = "Overview", content = @`
    <div class="heading">
        <h1>Overview</h1>
        @template.part.periods(chosen = view.timeline().period(), path = "/")
    </div>
    <div id="tiles" class="tiles" data-live>
        <a class="tile refused" href="${PageLinks.to("/incidents", "outcome", "refused", "period", span)}">
            <span>Refused</span><strong>${Values.format(totals.of(Verdict.REFUSED).incidents())}</strong>
            <small>queries, and ${Values.format(totals.of(Verdict.BUSY).incidents())} more as busy</small>
        </a>
        <a class="tile would-refuse" href="${PageLinks.to("/incidents", "outcome", "would-refuse", "period", span)}">
            <span>Would be refused</span><strong>${Values.format(totals.of(Verdict.WOULD_REFUSE).incidents())}</strong>
            <small>under observed rules</small>
        </a>
        <a class="tile paced" href="${PageLinks.to("/incidents", "outcome", "paced", "period", span)}">
            <span>Paced</span><strong>${Values.format(totals.of(Verdict.PACED).incidents())}</strong>
            <small>large reads, and ${Values.format(totals.of(Verdict.HELD_BACK).incidents())} callers held back</small>
        </a>
        <div class="tile served">
            <span>Served</span><strong>${Values.format(totals.of(Verdict.SERVED).calls())}</strong>
            <small>listings, ${Values.format(totals.of(Verdict.SERVED).partitions())} partitions</small>
        </div>
    </div>
    <div id="pruned" data-live>
        @if(view.isPruned())
            <p class="note">These totals count ${Values.format(totals.incidents())} incidents. The list and the CSV have ${Values.format(view.stored().count())} of them@if(view.stored().count() > 0), from @template.part.time(at = view.stored().oldest()) on@endif, since <code>incidents.max-count</code> and <code>incidents.retention</code> limit what is kept.</p>
        @endif
    </div>
    <div class="split">
        @template.part.chart(timeline = view.timeline())
        <section id="metastore" class="panel" data-live>
            <h2>Metastore
                @if(header.health().up())
                    <span class="badge served">answers in ${PageFormats.millis(header.health().latency().toNanos())}</span>
                @else
                    <span class="badge refused">no answer</span>
                @endif
            </h2>
            <dl class="figures">
                <div><dt>Connections</dt><dd>${Values.format(load.connections())}</dd></div>
                @for(var panel : panels)
                    ${panel}
                @endfor
            </dl>
            @if(load.methods().isEmpty())
                <p class="empty">No calls yet. Clients connect to <code>thrift://${listen}</code>.</p>
            @else
                <table class="compact">
                    <caption class="note">Through this guard: calls since it started, times of the latest.</caption>
                    <thead><tr><th scope="col">Method</th><th scope="col" class="number">Calls</th><th scope="col" class="number">Median</th><th scope="col" class="number">p99</th></tr></thead>
                    <tbody>
                    @for(Overview.MethodLatency method : load.methods())
                        <tr>
                            <td class="clip" title="${method.name()}">${method.name()}</td>
                            <td class="number">${Values.format(method.calls())}</td>
                            <td class="number">${PageFormats.millis(method.nanos().getMedian())}</td>
                            <td class="number">${PageFormats.millis(method.nanos().get99thPercentile())}</td>
                        </tr>
                    @endfor
                    </tbody>
                </table>
            @endif
        </section>
    </div>
    <div id="rankings" class="thirds" data-live>
        @for(Ranking ranking : view.rankings())
            @template.part.ranking(ranking = ranking)
        @endfor
    </div>
    <section id="latest" class="panel" data-live>
        <h2>Latest incidents <a href="${PageLinks.to("/incidents", "period", span)}">See all</a></h2>
        @if(view.latest().isEmpty())
            <p class="empty"><strong>Nothing was refused in the last ${span}.</strong> The <a href="/policy">policy</a> says what would be.</p>
        @else
            @template.part.incidentRows(incidents = view.latest(), period = span)
        @endif
    </section>
`)
