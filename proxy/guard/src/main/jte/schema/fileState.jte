@param io.hmsguard.schema.CachedSchema.FileState state
@param boolean incompatible = false
@if(!state.problem().isEmpty())
  <span class="badge ${state.schema() == null ? "refused" : "would-refuse"}">${state.schema() == null ? "unusable" : "stale"}</span>
@elseif(state.schema() == null)
  <span class="badge uncountable">loading</span>
@elseif(!state.flaw().isEmpty())
  <span class="badge refused">flawed</span>
@elseif(incompatible)
  <span class="badge refused">served as it is</span>
@else
  <span class="badge served">fresh</span>
@endif
