@import io.hmsguard.admin.*
@import io.hmsguard.config.Values
@import io.hmsguard.incident.DashboardPeriod
@import io.hmsguard.incident.Verdict
@param PageHeader header
@param IncidentFilters filters
@param IncidentPage page
@param Long count
@template.layout(header = header, title = "Incidents", content = @`
    <div class="heading">
        <h1>Incidents</h1>
        <a class="button" href="${filters.link("/incidents.csv", "")}">Export CSV</a>
    </div>
    <form class="panel filters" action="/incidents" method="post">
        <label class="grow">Search <input type="search" name="q" value="${filters.text()}" placeholder="A pasted error, an id, or any words"></label>
        <label>Table <input name="table" value="${filters.table()}" placeholder="db.table"></label>
        <label>User <input name="user" value="${filters.user()}"></label>
        <label>Rule <input name="rule" value="${filters.rule()}"></label>
        <label>Outcome
            <select name="outcome">
                <option value="">any</option>
                @for(Verdict verdict : Verdict.values())
                    @if(verdict != Verdict.SERVED)
                        <option value="${Values.format(verdict)}" selected="${Values.format(verdict).equalsIgnoreCase(filters.outcome())}">${verdict.label()}</option>
                    @endif
                @endfor
            </select>
        </label>
        <label>Period
            <select name="period">
                <option value="">any time</option>
                @for(DashboardPeriod period : DashboardPeriod.values())
                    <option value="${period.label()}" selected="${period.label().equalsIgnoreCase(filters.period())}">last ${period.label()}</option>
                @endfor
            </select>
        </label>
        <button class="primary">Filter</button>
    </form>
    <section id="list" class="panel" data-live>
        @if(!page.incidents().isEmpty())
            <h2 id="count">${Values.format(count)} ${count == 1 ? "incident" : "incidents"}</h2>
            @template.part.incidentRows(incidents = page.incidents(), period = filters.period())
        @elseif(filters.anySet())
            <p class="empty"><strong>No incident matches.</strong> <a href="/incidents">Clear the filters</a></p>
        @else
            <p class="empty"><strong>No incidents yet.</strong> A query appears here when the <a href="/policy">policy</a> refuses or paces it, or would refuse it.</p>
        @endif
        @if(!filters.after().isEmpty() || !page.next().isEmpty())
            <nav class="pager" aria-label="Pages of incidents">
                @if(!filters.after().isEmpty())
                    <a class="button" href="${filters.link("/incidents", "")}">Newest</a>
                @endif
                @if(!page.next().isEmpty())
                    <a class="button" rel="next" href="${filters.link("/incidents", page.next())}">Older</a>
                @endif
            </nav>
        @endif
    </section>
`)
