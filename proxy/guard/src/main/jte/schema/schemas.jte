@import io.hmsguard.admin.*
@import io.hmsguard.config.Values
@param io.hmsguard.schema.SchemasView view
@param io.hmsguard.schema.SchemaPolicy policy
<div class="heading">
  <h1>Schemas</h1>
  <form class="find" action="/schemas" role="search">
    <input type="search" name="q" value="${view.text()}" placeholder="Table or URL" aria-label="Find a schema">
  </form>
</div>
<div id="tiles" class="tiles" data-live>
  <div class="tile paced"><span>Files cached</span><strong>${Values.format(view.cached())}</strong><small>rechecked every ${Values.format(policy.recheck())}</small></div>
  <div class="tile served"><span>Cache hits</span><strong>${Values.format(view.hits())}</strong><small>since the start</small></div>
  <div class="tile ${view.failing() > 0 ? "would-refuse" : "uncountable"}"><span>Stale or unusable</span><strong>${Values.format(view.failing())}</strong><small>files invalid or unreachable now</small></div>
  <div class="tile ${view.incompatible() > 0 ? "refused" : "uncountable"}"><span>Incompatible</span><strong>${Values.format(view.incompatible())}</strong><small>tables changed around the gate</small></div>
</div>
<div id="stored" data-live>
  @if(!view.withStoredLiteral().isEmpty())
    <section class="panel">
      <h2>Stored literals <span class="note">direct readers get an old schema until an ALTER TABLE through the guard</span></h2>
      <table>
        <thead><tr><th scope="col">Table</th></tr></thead>
        <tbody>
          @for(var table : view.withStoredLiteral())
            <tr><td class="fold"><a href="${PageLinks.schema(table)}">${table.toString()}</a></td></tr>
          @endfor
        </tbody>
      </table>
    </section>
  @endif
</div>
<section id="tables" class="panel" data-live>
  <h2>Tables <span class="note">by their newest version</span></h2>
  @if(!view.tables().isEmpty() || !view.neverRead().isEmpty())
    <table class="stacked">
      <thead>
        <tr>
          <th scope="col">Table</th>
          <th scope="col" class="number">Version</th>
          <th scope="col">Last change</th>
          <th scope="col">File</th>
        </tr>
      </thead>
      <tbody>
        @for(var row : view.neverRead())
          <tr>
            <td class="fold"><a href="${PageLinks.schema(row.table())}">${row.table().toString()}</a><small>${row.file().location().toString()}</small><small class="toned refused">It ${row.file().state().problem()}</small></td>
            <td class="number" data-label="Version">none</td>
            <td data-label="Last change">never read</td>
            <td data-label="File">@template.schema.fileState(state = row.file().state())</td>
          </tr>
        @endfor
        @for(var row : view.tables())
          <tr>
            <td class="fold"><a href="${PageLinks.schema(row.version().table())}">${row.version().table().toString()}</a><small>${row.version().source()}</small></td>
            <td class="number" data-label="Version">${row.version().number()}</td>
            <td data-label="Last change">@template.schema.origin(version = row.version())<small>@template.part.time(at = row.version().seenAt())</small></td>
            <td data-label="File">@if(row.file() != null)@template.schema.fileState(state = row.file().state(), incompatible = !row.version().problem().isEmpty())@endif</td>
          </tr>
        @endfor
      </tbody>
    </table>
  @elseif(!view.text().isEmpty())
    <p class="empty">No table matches.</p>
  @elseif(policy.roots().isEmpty())
    <p class="empty"><strong>The schema cache is off.</strong> List the folders that hold your Avro schemas under <code>schemas.roots</code> in the policy.</p>
  @else
    <p class="empty"><strong>No schemas yet.</strong> A table shows here once a client reads it, if its <code>avro.schema.url</code> is below the <a href="/policy">roots</a>.</p>
  @endif
</section>
<div id="files" data-live>
  @if(!view.files().isEmpty())
    <section class="panel">
      <h2>Cached files <span class="note">a stale one is served as it last was when good</span></h2>
      <table class="stacked">
        <thead>
          <tr>
            <th scope="col">URL</th>
            <th scope="col">State</th>
            <th scope="col">Last seen good</th>
            <th scope="col" class="number">Hits</th>
          </tr>
        </thead>
        <tbody>
          @for(var file : view.files())
            !{var state = file.state();}
            <tr>
              <td class="fold">${file.location().toString()}@if(!state.problem().isEmpty())<small>It ${state.problem()}</small>@elseif(!state.flaw().isEmpty())<small>It ${state.flaw()}</small>@endif</td>
              <td data-label="State">@template.schema.fileState(state = state)</td>
              <td data-label="Last seen good">@if(state.schema() == null)never@else@template.part.time(at = state.confirmedAt())@endif</td>
              <td class="number" data-label="Hits">${Values.format(file.hits())}</td>
            </tr>
          @endfor
        </tbody>
      </table>
    </section>
  @endif
  @if(view.isCut())
    <p class="note">These are the first 100. Search for others.</p>
  @endif
</div>
