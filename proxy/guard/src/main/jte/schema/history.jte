@import io.hmsguard.admin.*
@import io.hmsguard.config.Values
@param io.hmsguard.schema.SchemaHistoryView view
<div class="heading">
  <h1>Schema of ${view.table().toString()}</h1>
  <a class="button" href="${PageLinks.table(view.table())}">Partitions and callers</a>
</div>
<div id="history" class="split" data-live>
  <div class="stack">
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
              <li class="${Values.format(difference.kind())}">${difference.toString()}</li>
            @endfor
          </ul>
        @elseif(!change.first())
          <p class="note">The same columns as before.</p>
        @endif
      </section>
    @endfor
  </div>
  <div class="stack">
    @if(view.file() != null)
      !{var state = view.file().state();}
      <section class="panel">
        <h2>In the cache @template.schema.fileState(state = state)</h2>
        @if(!state.problem().isEmpty())
          <p>The file ${state.problem()}</p>
        @endif
        <dl class="facts">
          <dt>Hits</dt><dd>${Values.format(view.file().hits())}</dd>
          <dt>Last seen good</dt><dd>@if(state.schema() == null)never@else@template.part.time(at = state.confirmedAt())@endif</dd>
        </dl>
      </section>
    @endif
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
  </div>
</div>
