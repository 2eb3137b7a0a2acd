@import io.hmsguard.admin.PageFormats
@import io.hmsguard.config.Values
@param io.hmsguard.cache.CacheCounters counters
@param Boolean isOff
<div id="cache-hits"><dt>Cache hits</dt><dd>@if(isOff)<a href="/policy#cache">off</a>@else${Values.format(counters.hits())} <span class="note">of ${Values.format(counters.lookups())}</span>@endif</dd></div>
<div id="cache-saved"><dt>Time saved</dt><dd>${PageFormats.span(counters.saved())} <span class="note">since the start</span></dd></div>
