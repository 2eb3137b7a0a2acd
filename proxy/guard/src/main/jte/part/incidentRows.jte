@import io.hmsguard.admin.PageLinks
@import io.hmsguard.config.Values
@import io.hmsguard.incident.Incident
@param java.util.List<Incident> incidents
@param String period
<table class="incidents">
    <thead>
    <tr>
        <th scope="col">Incident</th>
        <th scope="col">Outcome</th>
        <th scope="col">Table</th>
        <th scope="col">User</th>
        <th scope="col" class="wide">Asked for</th>
        <th scope="col" class="wide">Rule</th>
        <th scope="col" class="number wide">Size</th>
        <th scope="col" class="number wide">Calls</th>
    </tr>
    </thead>
    <tbody>
    @for(Incident incident : incidents)
        !{var details = incident.details();}
        <tr>
            <td><a class="id" href="/incidents/${incident.id()}">${incident.id()}</a><small>@template.part.time(at = incident.firstSeen())</small></td>
            <td>@template.part.verdict(verdict = details.verdict())</td>
            <td class="clip">@if(!details.table().equals(io.hmsguard.metastore.TableName.NONE))<a href="${PageLinks.to("/table", "name", details.table().toString(), "period", period)}">${details.table().toString()}</a>@endif</td>
            <td class="clip">${details.caller().user()}<small>${details.caller().addressText()}</small></td>
            <td class="clip wide" title="${details.selection()}">${details.selection()}<small>${details.method()}</small></td>
            <td class="clip wide">${details.rule()}</td>
            <td class="number wide">${details.cause().hasSize() ? Values.format(details.size()) : ""}</td>
            <td class="number wide">${Values.format(incident.calls())}</td>
        </tr>
    @endfor
    </tbody>
</table>
