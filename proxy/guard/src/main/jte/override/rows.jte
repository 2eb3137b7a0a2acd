@param java.util.List<io.hmsguard.override.TimedOverride> overrides
@param boolean over
@param boolean mayEnd
<table class="records">
    <thead>
        <tr>
            <th scope="col">Override</th>
            <th scope="col">For</th>
            <th scope="col">Reason</th>
            <th scope="col">From</th>
            <th scope="col">Until</th>
            @if(mayEnd)<th scope="col" aria-label="Action"></th>@endif
        </tr>
    </thead>
    <tbody>
        @for(var override : overrides)
            <tr>
                <td><span class="badge ${over ? "uncountable" : override.blocks() ? "refused" : "paced"}">${override.blocks() ? "block" : "allow"}</span><small class="id">${override.id()}</small></td>
                <td>${override.scope().describe()}</td>
                <td class="long" data-label="Reason">${override.reason()}</td>
                <td data-label="From">@template.part.time(at = override.created())<small>by ${override.createdBy()}</small></td>
                <td data-label="Until">@template.part.time(at = override.end())@if(over)<small>${override.endedBy().isEmpty() ? "expired" : "ended by " + override.endedBy()}</small>@endif</td>
                @if(mayEnd)
                    <td><form action="/overrides/${override.id()}/end" method="post"><button class="button" aria-label="End override ${override.id()}">End now</button></form></td>
                @endif
            </tr>
        @endfor
    </tbody>
</table>
