@param io.hmsguard.incident.Verdict verdict
<span class="badge ${io.hmsguard.config.Values.format(verdict)}">${verdict.label()}</span>
