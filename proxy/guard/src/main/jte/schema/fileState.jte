@param io.hmsguard.schema.CachedSchema.FileState state
@if(!state.problem().isEmpty())
  <span class="badge ${state.schema() == null ? "refused" : "would-refuse"}">${state.schema() == null ? "unusable" : "stale"}</span>
@elseif(state.schema() == null)
  <span class="badge uncountable">loading</span>
@else
  <span class="badge served">fresh</span>
@endif
