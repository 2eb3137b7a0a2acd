@param java.util.List<io.hmsguard.override.TimedOverride> inForce
@param Boolean current
@param java.util.Optional<java.time.Instant> readAt
!{int shown = Math.min(inForce.size(), 3);}
@for(var override : inForce.subList(0, shown))
    <p class="banner override ${override.blocks() ? "refused" : "paced"}"><strong>${override.blocks() ? "Blocked" : "Allowed"}: ${override.scope().describe()}</strong>, until @template.part.time(at = override.expires()). ${override.reason()} <a href="/overrides">Overrides</a></p>
@endfor
@if(inForce.size() > shown)
    <p class="banner override would-refuse"><a href="/overrides">${inForce.size()} overrides are in force in all</a></p>
@endif
@if(!current)
    <p class="banner would-refuse"><strong>The stored overrides cannot be read.</strong> @if(readAt.isPresent())This guard applies those of @template.part.time(at = readAt.get()).@else This guard applies none until they can.@endif</p>
@endif
