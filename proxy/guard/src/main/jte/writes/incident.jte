@import io.hmsguard.admin.PageLinks
@param io.hmsguard.incident.IncidentDetails details
<section id="write-remedy" class="panel">
    <h2>If the write is intended</h2>
    <p>Make it as a user whom the <a href="/policy">policy</a> lets write. Or put a rule for this user first under <code>writes.rules</code>, with <code>deny: []</code> and a time under <code>expires</code>. An override does not lift a write rule.</p>
    <p><a href="${PageLinks.to("/changes", "user", details.caller().user())}">See what else this user has changed</a></p>
</section>
