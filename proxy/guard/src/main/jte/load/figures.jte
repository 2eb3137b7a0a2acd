@import io.hmsguard.config.Values
@param io.hmsguard.scheduler.UpstreamScheduler scheduler
@param io.hmsguard.load.LoadPolicy policy
@param Long maxInFlight
<div><dt>Running</dt><dd>${Values.format(scheduler.running())} <span class="note">of ${Values.format(scheduler.seats())}</span></dd></div>
<div><dt>Waiting</dt><dd>${Values.format(scheduler.waiting())}</dd></div>
<div><dt>In flight</dt><dd>${Values.format(scheduler.partitionsInFlight())} <span class="note">of ${Values.format(maxInFlight)}</span></dd></div>
<div><dt>Memory</dt><dd>${Values.formatBytes(scheduler.bytesInFlight())} <span class="note">of ${Values.formatBytes(policy.maxBytesInFlight())}</span></dd></div>
