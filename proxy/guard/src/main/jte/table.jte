@import io.hmsguard.admin.*
@import io.hmsguard.config.Values
@param PageHeader frame
@param TableView view
!{var name = view.name().toString(); var span = view.timeline().period().label();}
@template.layout(frame = frame, title = name, content = @`
    <div class="heading">
        <h1>${name}</h1>
        @template.part.periods(chosen = view.timeline().period(), path = "/table", name = name)
    </div>
    <div class="split">
        @template.part.chart(timeline = view.timeline())
        <section id="facts" class="panel" data-live>
            <h2>Table</h2>
            @if(!view.description().problem().isEmpty())
                <p class="banner would-refuse">The metastore did not describe it: ${view.description().problem()}</p>
            @endif
            <dl class="facts">
                @if(view.description().problem().isEmpty())
                    <dt>Partitions</dt><dd class="large">${Values.format(view.description().partitions())}</dd>
                    <dt>Keys</dt>
                    <dd>
                        @for(String key : view.description().keys())
                            <div><code>${key}</code></div>
                        @else
                            not partitioned
                        @endfor
                    </dd>
                @endif
                <dt>Rules</dt>
                <dd>
                    @for(var rule : view.rules())
                        <div><a href="/policy">${rule.limits().rule()}</a>: ${Values.format(rule.limits().maxPartitions())}, then ${Values.format(rule.limits().overLimit())}${rule.limits().observes() ? " (observed)" : ""}<small>${rule.match().describe()}</small></div>
                    @endfor
                    <div><a href="/policy">default</a>: ${Values.format(frame.policy().policy().defaults().maxPartitions())}</div>
                </dd>
            </dl>
        </section>
    </div>
    <section id="callers" class="panel" data-live>
        <h2>Heaviest callers <span class="note">by partitions served</span></h2>
        @if(view.callers().isEmpty())
            <p class="empty">Nobody listed its partitions in the last ${span}.</p>
        @else
            <table>
                <thead>
                <tr>
                    <th scope="col">User</th>
                    <th scope="col" class="number">Partitions</th>
                    <th scope="col" class="number wide">Listings served</th>
                    <th scope="col" class="number wide">Largest</th>
                    <th scope="col" class="number">Calls refused</th>
                </tr>
                </thead>
                <tbody>
                @for(var usage : view.callers())
                    <tr>
                        <td class="clip">${usage.caller().user()}<small>${usage.caller().addressText()}</small></td>
                        <td class="number">${Values.format(usage.partitions())}</td>
                        <td class="number wide">${Values.format(usage.served())}</td>
                        <td class="number wide">${Values.format(usage.largest())}</td>
                        <td class="number">${Values.format(usage.refused())}</td>
                    </tr>
                @endfor
                </tbody>
            </table>
        @endif
    </section>
    <section id="latest" class="panel" data-live>
        <h2>Latest incidents <a href="${PageLinks.to("/incidents", "table", name)}">See all</a></h2>
        @if(view.latest().isEmpty())
            <p class="empty">None in the last ${span}.</p>
        @else
            @template.part.incidentRows(incidents = view.latest())
        @endif
    </section>
`)
