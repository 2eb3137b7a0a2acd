@import io.hmsguard.admin.*
@import io.hmsguard.config.Values
@param PageHeader header
@param TableView view
@param java.util.List<gg.jte.Content> panels
!{var name = view.name().toString(); var span = view.timeline().period().label();}
@template.layout(header = header, title = name, content = @`
    <div class="heading">
        <h1>${name}</h1>
        <a class="button aside" href="${PageLinks.to("/policy", "period", span)}">Policy</a>
        @template.part.periods(chosen = view.timeline().period(), path = "/table", name = name)
    </div>
    <div class="split">
        @template.part.chart(timeline = view.timeline())
        @for(var panel : panels)
            ${panel}
        @endfor
    </div>
    <section id="callers" class="panel" data-live>
        <h2>Heaviest callers <span class="note">by partitions served since @template.part.time(at = view.callersSince())</span></h2>
        @if(view.callers().isEmpty())
            <p class="empty">Nobody listed its partitions in the last ${span}.</p>
        @else
            <table class="stacked">
                <thead>
                <tr>
                    <th scope="col">User</th>
                    <th scope="col" class="number">Partitions</th>
                    <th scope="col" class="number">Listings served</th>
                    <th scope="col" class="number">Largest</th>
                    <th scope="col" class="number">Calls refused</th>
                </tr>
                </thead>
                <tbody>
                @for(var usage : view.callers())
                    <tr>
                        <td class="fold"><a href="${PageLinks.to("/incidents", "table", name, "user", usage.caller().user(), "period", span)}">${usage.caller().user()}</a><small>${usage.caller().addressText()}</small></td>
                        <td class="number" data-label="Partitions">${Values.format(usage.partitions())}</td>
                        <td class="number" data-label="Listings served">${Values.format(usage.served())}</td>
                        <td class="number" data-label="Largest">${Values.format(usage.largest())}</td>
                        <td class="number" data-label="Calls refused">${Values.format(usage.refused())}</td>
                    </tr>
                @endfor
                </tbody>
            </table>
        @endif
    </section>
    <section id="latest" class="panel" data-live>
        <h2>Latest incidents <a href="${PageLinks.to("/incidents", "table", name, "period", span)}">See all</a></h2>
        @if(view.latest().isEmpty())
            <p class="empty">None in the last ${span}.</p>
        @else
            @template.part.incidentRows(incidents = view.latest(), period = span)
        @endif
    </section>
`)
