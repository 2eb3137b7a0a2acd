@import io.hmsguard.admin.Links
@import io.hmsguard.incident.Period
@param Period chosen
@param String path
@param String name = ""
<nav class="periods" aria-label="Period">
    @for(Period period : Period.values())
        <a href="${Links.to(path, "name", name, "period", period.label())}" aria-current="${period == chosen ? "true" : "false"}">${period.label()}</a>
    @endfor
</nav>
