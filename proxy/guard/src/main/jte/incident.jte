@import io.hmsguard.admin.*
@import io.hmsguard.config.Caller
@import io.hmsguard.config.Values
@param PageHeader header
@param io.hmsguard.incident.Incident incident
@param java.util.List<io.hmsguard.feature.IncidentAdvice> allAdvice
@param java.util.List<gg.jte.Content> panels
@param RulePlacement placement
!{var details = incident.details();}
@template.layout(header = header, title = "Incident " + incident.id(), content = @`
    <div class="heading">
        <h1>Incident <span class="id">${incident.id()}</span> @template.part.verdict(verdict = details.verdict())</h1>
        <a class="button" href="${PageLinks.to("/incidents", "table", details.table().toString(), "user", details.caller().user())}">More like this</a>
    </div>
    <div class="split">
        <div class="stack">
            <section id="why" class="panel">
                <h2>Why</h2>
                <p class="lead">@if(details.table().equals(io.hmsguard.metastore.TableName.NONE))Calls by ${details.caller().user()}@else${"A call on "}<a href="${PageLinks.table(details.table())}">${details.table().toString()}</a>@endif: ${details.reason()}</p>
                @if(!details.selection().isEmpty())
                    <h3>It asked for</h3>
                    <pre>${details.selection()}</pre>
                @endif
            </section>
            @for(var advice : allAdvice)
                <section id="remedy" class="panel" data-live>
                    <h2>What would pass</h2>
                    <h3>Change the ${details.cause().isAboutSchema() ? "schema" : "query"}</h3>
                    <p>${advice.forUser()}</p>
                    <h3>Or change the policy</h3>
                    <p>${advice.forAdmin()}</p>
                    @if(!advice.rule().isEmpty())
                        !{var placed = placement.of(advice.rule());}
                        <p id="placement">${placed.instruction()}</p>
                        <pre class="rule">${placed.text()}</pre>
                    @endif
                </section>
            @endfor
            @for(var panel : panels)
                ${panel}
            @endfor
        </div>
        <section id="facts" class="panel" data-live>
            <h2>Details</h2>
            <dl class="facts">
                <dt>User</dt>
                <dd>${details.caller().user()}<small>${details.caller().authenticated() ? "authenticated" : details.caller().user().equals(Caller.NO_USER) ? "the client named none" : "as claimed by the client"}</small></dd>
                <dt>Address</dt><dd>${details.caller().addressText()}</dd>
                <dt>Rule</dt><dd><a href="/policy">${details.rule()}</a></dd>
                @if(details.cause().isAboutSchema())
                    <dt>Schema</dt><dd><a href="${PageLinks.schema(details.table())}">its versions</a></dd>
                @elseif(details.cause().hasSize())
                    <dt>Limit</dt><dd>${Values.format(details.limit())}</dd>
                    <dt>Size</dt><dd>${Values.format(details.size())}</dd>
                @endif
                <dt>Method</dt><dd>${details.method()}</dd>
                <dt>Calls</dt><dd>${Values.format(incident.calls())}<small>${details.cause().isAboutLoad() ? "since the first" : "with the engine's retries"}</small></dd>
                <dt>First</dt><dd>@template.part.time(at = incident.firstSeen())</dd>
                <dt>Last</dt><dd>@template.part.time(at = incident.lastSeen())</dd>
            </dl>
        </section>
    </div>
`)
