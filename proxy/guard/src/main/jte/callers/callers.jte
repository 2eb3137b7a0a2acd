@import io.hmsguard.admin.PageFormats
@import io.hmsguard.admin.PageLinks
@import io.hmsguard.config.Caller
@param io.hmsguard.callers.CallersFeature.CallerList list
@param Boolean inFleet
<div class="heading">
    <h1>Callers</h1>
    <span class="note">who has loaded the metastore in the last few seconds, heaviest first</span>
</div>
<section id="callers" class="panel" data-live>
    @if(!list.complete())
        <p class="banner would-refuse"><strong>These are only this guard's callers.</strong> Those of the others cannot be read from the database.</p>
    @endif
    @if(list.callers().isEmpty())
        <p class="empty"><strong>Nobody is calling now.</strong> Calls that the guard refuses are under <a href="/incidents">Incidents</a>.</p>
    @else
        <table class="records">
            <thead>
                <tr>
                    <th scope="col">Caller</th>
                    <th scope="col">Share of the metastore's time</th>
                    <th scope="col" class="number">Calls a second</th>
                    <th scope="col" class="number">Running</th>
                    <th scope="col" class="number">Waiting</th>
                    <th scope="col" class="number">Block</th>
                </tr>
            </thead>
            <tbody>
                @for(var caller : list.callers())
                    <tr>
                        <td><a href="${PageLinks.to("/incidents", "user", caller.user(), "q", caller.address())}">${caller.user()}</a><small>${caller.address()}${inFleet ? " through " + caller.guard() : ""}</small></td>
                        <td class="long" data-label="Share">${caller.shareText()}<svg class="share" aria-hidden="true"><rect width="${PageFormats.percent(Math.round(caller.share() * 1000), 1000)}" height="4"/></svg></td>
                        <td class="number" data-label="Calls a second">${caller.rateText()}</td>
                        <td class="number" data-label="Running">${caller.running()}</td>
                        <td class="number" data-label="Waiting">${caller.waiting()}</td>
                        <td class="number" data-label="Block">
                            @if(!caller.user().equals(Caller.NO_USER))
                                <a class="button block-user" aria-label="Block the user ${caller.user()}" href="${PageLinks.to("/overrides", "action", "block", "user", caller.user())}">User…</a>
                            @endif
                            <a class="button" aria-label="Block ${caller.user()} at ${caller.address()}" href="${PageLinks.to("/overrides", "action", "block", "user", caller.user(), "address", caller.address())}">At this address…</a>
                        </td>
                    </tr>
                @endfor
            </tbody>
        </table>
    @endif
</section>
