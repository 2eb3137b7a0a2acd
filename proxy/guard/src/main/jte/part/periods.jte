@import io.hmsguard.admin.PageLinks
@import io.hmsguard.incident.DashboardPeriod
@param DashboardPeriod chosen
@param String path
@param String name = ""
<nav class="periods" aria-label="Period">
    @for(DashboardPeriod period : DashboardPeriod.values())
        <a href="${PageLinks.to(path, "name", name, "period", period.label())}" aria-current="${period == chosen ? "true" : "false"}">${period.label()}</a>
    @endfor
</nav>
