@import io.hmsguard.admin.PageLinks
@import io.hmsguard.override.*
@import java.util.List
@param OverrideRequest form
@param String error
@param Boolean mayChange
@param List<TimedOverride> inForce
@param List<TimedOverride> past
@param String pastProblem
<div class="heading"><h1>Overrides</h1></div>
<section class="panel">
    <h2>Block or allow for a while</h2>
    @if(!error.isEmpty())
        <p id="mistake" class="banner refused" role="alert"><strong>No override was made:</strong> ${error}</p>
    @endif
    @if(mayChange)
        <form id="new-override" class="filters" action="/overrides" method="post">
            <label>Action
                <select name="action">
                    <option value="block">block</option>
                    <option value="allow" selected="${form.action().equalsIgnoreCase("allow")}">allow</option>
                </select>
            </label>
            <label>User <input name="user" value="${form.user()}" placeholder="any"></label>
            <label>Address or range <input name="address" value="${form.address()}" placeholder="any"></label>
            <label>Table or pattern <input name="table" value="${form.table()}" placeholder="any"></label>
            <label>For <input name="for" value="${form.span().isEmpty() ? "1h" : form.span()}" required></label>
            <label class="grow">Reason, which a blocked caller sees <input name="reason" value="${form.reason()}" maxlength="500" required></label>
            <label>Your name <input name="by" value="${form.by()}" placeholder="optional" autocomplete="name"></label>
            <button class="primary">Apply</button>
        </form>
    @else
        <p><a id="sign-in" class="button" href="${PageLinks.to("/login", "next", PageLinks.to("/overrides", "action", form.action(), "user", form.user(), "address", form.address(), "table", form.table(), "for", form.span(), "reason", form.reason()))}">Sign in to change overrides</a></p>
    @endif
    <p class="note">A call must match all of the user, address and table that you give. <strong>Block</strong> refuses it. <strong>Allow</strong> lets it read any number of partitions, in small batches.</p>
</section>
<section id="in-force" class="panel" data-live>
    <h2>In force</h2>
    @if(inForce.isEmpty())
        <p class="empty">No override is in force.</p>
    @else
        @template.override.rows(overrides = inForce, over = false, mayEnd = mayChange)
    @endif
</section>
<section id="past" class="panel" data-live>
    <h2>Ended <span class="note">the latest 100</span></h2>
    @if(!pastProblem.isEmpty())
        <p class="empty">They cannot be read now: ${pastProblem}</p>
    @elseif(past.isEmpty())
        <p class="empty">None has ended yet.</p>
    @else
        @template.override.rows(overrides = past, over = true, mayEnd = false)
    @endif
</section>
