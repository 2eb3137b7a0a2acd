@param java.util.List<io.hmsguard.policy.PolicyRule<io.hmsguard.writes.WritesPolicy.Protections>> rules
<section id="protection" class="panel">
    <h2>Write rules <span class="note">the first match wins</span></h2>
    @for(var rule : rules)
        <p><strong>${rule.values().rule()}</strong> ${rule.values().observes() ? "would deny" : "denies"} ${rule.values().denyText()}<small>${rule.match().describe()}</small></p>
    @endfor
</section>
