@import io.hmsguard.config.Values
@param Long inFlight
@param Long maxInFlight
@param Long waiting
<div><dt>In flight</dt><dd>${Values.format(inFlight)} <span class="note">of ${Values.format(maxInFlight)}</span></dd></div>
<div><dt>Waiting</dt><dd>${Values.format(waiting)}</dd></div>
