@import io.hmsguard.admin.*
@import io.hmsguard.config.Values
@param io.hmsguard.schema.SchemaHistoryView view
<div class="heading">
  <h1>Schema of ${view.table().toString()}</h1>
  <a class="button" href="${PageLinks.table(view.table())}">Partitions and callers</a>
</div>
<div id="history" class="split" data-live>
  <div class="stack">
    @if(view.dropped())
      <p class="banner would-refuse">The metastore no longer has this table. These are the versions that it had.</p>
    @elseif(view.versions().isEmpty())
      <p class="panel empty"><strong>No version yet.</strong> The guard has never read a good schema from this table's file.</p>
    @endif
    @for(var change : view.versions())
      <section class="panel version">
        <h2><span>Version ${change.version().number()} <span class="note">@template.schema.origin(version = change.version())</span></span><span class="note">@template.part.time(at = change.version().seenAt())</span></h2>
        @if(!change.version().problem().isEmpty())
          <p class="banner refused">${change.version().problem()}</p>
        @endif
        <p><code>${change.version().source()}</code></p>
        @if(!change.differences().isEmpty())
          <ul class="differences">
            @for(var difference : change.differences())
              <li class="${change.version().problem().isEmpty() ? Values.format(difference.kind()) : "refused"}">${difference.toString()}</li>
            @endfor
          </ul>
        @elseif(!change.first())
          <p class="note">The same fields as before.</p>
        @endif
      </section>
    @endfor
  </div>
  <div class="stack">
    @if(view.file() != null)
      !{var state = view.file().state();}
      <section class="panel">
        <h2>In the cache @template.schema.fileState(state = state, incompatible = !view.versions().isEmpty() && !view.versions().get(0).version().problem().isEmpty())</h2>
        <p><code>${view.file().location().toString()}</code></p>
        @if(!state.problem().isEmpty())
          <p>The file ${state.problem()}</p>
        @elseif(!state.flaw().isEmpty())
          <p>The file ${state.flaw()}</p>
        @endif
        <dl class="facts">
          <dt>Hits</dt><dd>${Values.format(view.file().hits())}</dd>
          <dt>Last seen good</dt><dd>@if(state.schema() == null)never@else@template.part.time(at = state.confirmedAt())@endif</dd>
        </dl>
      </section>
    @endif
    @if(!view.versions().isEmpty())
    <section class="panel">
      <h2>Columns</h2>
      <dl class="facts columns">
        @for(var column : view.columns())
          <dt>${column.name()}</dt><dd><code>${column.type()}</code><small>${column.comment()}</small></dd>
        @endfor
      </dl>
    </section>
    <section class="panel">
      <h2>Avro</h2>
      <pre>${view.json()}</pre>
    </section>
    @endif
  </div>
</div>
