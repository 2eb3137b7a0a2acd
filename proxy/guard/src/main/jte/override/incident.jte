@import io.hmsguard.admin.PageLinks
@import io.hmsguard.config.Caller
@import io.hmsguard.incident.Cause
@param io.hmsguard.incident.Incident incident
@param Boolean pacingHelps
!{var details = incident.details(); String user = details.caller().user();}
<%-- Clients that name no user are told apart only by their addresses. --%>
!{String address = user.equals(Caller.NO_USER) ? details.caller().addressText() : "";}
<section id="override" class="panel">
    <h2>Override for a while</h2>
    <div class="actions">
        @if(details.cause() == Cause.BLOCKED)
            <a class="button" href="/overrides">See or end the block</a>
        @else
            @if(pacingHelps)
                <a id="allow" class="button" href="${PageLinks.to("/overrides", "action", "allow", "user", user, "address", address, "table", details.table().table().isEmpty() ? "" : details.table().withoutCatalog(), "for", "2h", "reason", "Incident " + incident.id())}">Allow this caller on this table…</a>
            @endif
            <a id="block" class="button" href="${PageLinks.to("/overrides", "action", "block", "user", user, "address", address, "for", "1h", "reason", "Incident " + incident.id())}">Block this caller…</a>
        @endif
    </div>
</section>
