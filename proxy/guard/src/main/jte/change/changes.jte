@import io.hmsguard.admin.PageLinks
@import io.hmsguard.change.*
@import io.hmsguard.change.Change.ChangeOutcome
@import io.hmsguard.config.Values
@import io.hmsguard.incident.DashboardPeriod
@param ChangeQuery query
@param ChangeTable.ChangePage page
@param java.time.Duration retention
<div class="heading">
    <h1>Changes</h1>
    <span class="note">DDL through the guard, kept for up to ${Values.format(retention)}</span>
</div>
<form class="panel filters" action="/changes">
    <label class="grow">Search <input type="search" name="q" value="${query.text()}" placeholder="drop, an address, a partition's value"></label>
    <label>Table or database <input name="table" value="${query.table()}" placeholder="db.table"></label>
    <label>User <input name="user" value="${query.user()}"></label>
    <label>Outcome
        <select name="outcome">
            <option value="">any</option>
            @for(ChangeOutcome outcome : ChangeOutcome.values())
                <option selected="${Values.format(outcome).equalsIgnoreCase(query.outcome())}">${Values.format(outcome)}</option>
            @endfor
        </select>
    </label>
    <label>Period
        <select name="period">
            <option value="">any time</option>
            @for(String period : java.util.stream.Stream.concat(java.util.Arrays.stream(DashboardPeriod.values()).map(DashboardPeriod::label), java.util.stream.Stream.of(query.period())).filter(label -> !label.isEmpty()).distinct().toList())
                <option value="${period}" selected="${period.equals(query.period())}">last ${period}</option>
            @endfor
        </select>
    </label>
    <button class="primary">Filter</button>
</form>
<section id="changes" class="panel" data-live>
    @if(!page.changes().isEmpty())
        <table class="records">
            <thead>
                <tr>
                    <th scope="col">Time</th>
                    <th scope="col">User</th>
                    <th scope="col">Call</th>
                    <th scope="col">Table or database</th>
                    <th scope="col">Outcome</th>
                </tr>
            </thead>
            <tbody>
                @for(Change change : page.changes())
                    <tr>
                        <td>
                            @template.part.time(at = change.last())
                            @if(change.calls() > 1)<small>${Values.format(change.calls())} calls since @template.part.time(at = change.first())</small>@endif
                        </td>
                        <td><a href="${PageLinks.to("/changes", "user", change.caller().user())}">${change.caller().user()}</a><small>${change.caller().addressText()}${change.caller().authenticated() ? ", authenticated" : ""}</small></td>
                        <td class="long"><code>${change.method()}</code><small>${change.partitions() > 1 ? Values.format(change.partitions()) + " partitions: " : ""}${com.google.common.base.Ascii.truncate(change.detail(), 120, "...")}</small></td>
                        <td>
                            @if(!change.table().isEmpty())<a href="${PageLinks.to("/changes", "table", change.table())}">${change.table()}</a>@endif
                            @if(!change.secondName().isEmpty())<small>to ${change.secondName()}</small>@endif
                        </td>
                        <td class="long">
                            <span class="badge ${switch (change.outcome()) { case PASSED -> "served"; case DENIED -> "refused"; case FAILED -> "would-refuse"; case UNKNOWN -> "uncountable"; }}">${Values.format(change.outcome())}</span>
                            @if(!change.incident().isEmpty())
                                <a class="id" href="/incidents/${change.incident()}">${change.incident()}</a>
                            @elseif(change.outcome() == ChangeOutcome.UNKNOWN && change.reason().isEmpty())
                                <small>No reply: it is still running, or its guard stopped.</small>
                            @else
                                <small>${change.reason()}</small>
                            @endif
                        </td>
                    </tr>
                @endfor
            </tbody>
        </table>
    @elseif(query.anySet())
        <p class="empty"><strong>No change matches.</strong> Only calls through a guard are recorded. <a href="/changes">Clear the filters</a></p>
    @else
        <p class="empty"><strong>No changes yet.</strong> A CREATE, ALTER or DROP appears here when it goes through the guard.</p>
    @endif
    @if(!query.after().isEmpty() || !page.next().isEmpty())
        !{java.util.function.UnaryOperator<String> from = after -> PageLinks.to("/changes", "q", query.text(), "table", query.table(), "user", query.user(), "outcome", query.outcome(), "period", query.period(), "after", after);}
        <nav class="pager" aria-label="Pages of changes">
            @if(!query.after().isEmpty())<a class="button" href="${from.apply("")}">Newest</a>@endif
            @if(!page.next().isEmpty())<a class="button" rel="next" href="${from.apply(page.next())}">Older</a>@endif
        </nav>
    @endif
</section>
