@import io.hmsguard.schema.SchemaVersion
@param SchemaVersion version
@if(!version.problem().isEmpty())
  <span class="badge refused">incompatible</span>
@endif
@if(version.origin() == SchemaVersion.Origin.OVERWRITTEN)
  <span class="badge would-refuse">overwritten in place</span>
@elseif(!version.user().isEmpty())
  set by ${version.user()}
@else
  ${version.origin() == SchemaVersion.Origin.FIRST_SEEN ? "first seen" : "changed"}
@endif
