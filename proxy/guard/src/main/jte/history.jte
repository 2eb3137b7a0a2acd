@import io.hmsguard.admin.*
@import io.hmsguard.config.Values
@param PageHeader frame
@param HistoryView view
@template.layout(frame = frame, title = "Schema of " + view.table(), content = @`
  <div class="heading">
    <h1>Schema of ${view.table().toString()}</h1>
    <a class="button" href="${PageLinks.table(view.table())}">Partitions and callers</a>
  </div>
  <div id="history" class="split" data-live>
    <div class="stack">
      @for(var step : view.steps())
        <section class="panel version">
          <h2><span>Version ${step.version().number()} <span class="note">@template.part.origin(version = step.version())</span></span><span class="note">@template.part.time(at = step.version().seenAt())</span></h2>
          @if(!step.version().problem().isEmpty())
            <p class="banner refused">${step.version().problem()}</p>
          @endif
          <p><code>${step.version().source()}</code></p>
          @if(!step.differences().isEmpty())
            <ul class="differences">
              @for(var difference : step.differences())
                <li class="${Values.format(difference.kind())}">${difference.toString()}</li>
              @endfor
            </ul>
          @elseif(!step.first())
            <p class="note">The same columns as before.</p>
          @endif
        </section>
      @endfor
    </div>
    <div class="stack">
      @if(view.file() != null)
        !{var state = view.file().state();}
        <section class="panel">
          <h2>In the cache @template.part.fileState(state = state)</h2>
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
`)
