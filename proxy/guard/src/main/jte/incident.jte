@import io.hmsguard.admin.*
@import io.hmsguard.config.Caller
@import io.hmsguard.config.Values
@param PageHeader frame
@param io.hmsguard.incident.Incident incident
@param Remedy remedy
!{var finding = incident.details();}
@template.layout(frame = frame, title = "Incident " + incident.id(), content = @`
    <div class="heading">
        <h1>Incident <span class="id">${incident.id()}</span> @template.part.verdict(verdict = finding.verdict())</h1>
        <a class="button" href="${PageLinks.to("/incidents", "table", finding.table().toString(), "user", finding.caller().user())}">More like this</a>
    </div>
    <div class="split">
        <div class="stack">
            <section id="why" class="panel">
                <h2>Why</h2>
                <p class="lead">A call on <a href="${PageLinks.table(finding.table())}">${finding.table().toString()}</a>: ${finding.reason()}</p>
                <h3>It asked for</h3>
                <pre>${finding.selection()}</pre>
            </section>
            <section id="remedy" class="panel">
                <h2>What would pass</h2>
                <h3>Change the ${finding.cause().isAboutSchema() ? "schema" : "query"}</h3>
                <p>${remedy.forUser()}</p>
                <h3>Or change the policy</h3>
                <p>${remedy.forAdmin()}</p>
                @if(!remedy.rule().isEmpty())
                    <pre>${remedy.rule()}</pre>
                @endif
            </section>
        </div>
        <section id="facts" class="panel" data-live>
            <h2>Details</h2>
            <dl class="facts">
                <dt>User</dt>
                <dd>${finding.caller().user()}<small>${finding.caller().authenticated() ? "authenticated by Kerberos" : finding.caller().user().equals(Caller.NO_USER) ? "the client named none" : "as claimed by the client"}</small></dd>
                <dt>Address</dt><dd>${finding.caller().addressText()}</dd>
                <dt>Rule</dt><dd><a href="/policy">${finding.rule()}</a></dd>
                @if(finding.cause().isAboutSchema())
          <dt>Schema</dt><dd><a href="${PageLinks.schema(finding.table())}">its versions</a></dd>
        @else
        <dt>Limit</dt><dd>${Values.format(finding.limit())}</dd>
                <dt>Size</dt><dd>${Values.format(finding.size())}</dd>
                @endif
        <dt>Method</dt><dd>${finding.method()}</dd>
                <dt>Calls</dt><dd>${Values.format(incident.calls())}<small>with the engine's retries</small></dd>
                <dt>First</dt><dd>@template.part.time(at = incident.firstSeen())</dd>
                <dt>Last</dt><dd>@template.part.time(at = incident.lastSeen())</dd>
            </dl>
        </section>
    </div>
`)
