@param io.hmsguard.partition.RuleInEffect rule
@if(!rule.shadowedBy().isEmpty())
    <small class="toned would-refuse">Not in force: "${rule.shadowedBy()}" matches first.</small>
@endif
