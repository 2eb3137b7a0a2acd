@import io.hmsguard.admin.*
@import io.hmsguard.config.Values
@import io.hmsguard.freshness.FreshnessView
@import io.hmsguard.freshness.StatementLog.StatementResult
@param FreshnessView view
@param Boolean hasRules
!{var impala = view.impala();}
<div class="heading">
  <h1>Freshness${view.table().isEmpty() ? "" : " of " + view.table()}</h1>
  @if(!view.table().isEmpty())
    <a class="button" href="/freshness">All tables</a>
  @elseif(impala.dryRun())
    <span class="badge paced">dry run: statements are recorded, not sent</span>
  @elseif(impala.isUsed())
    <span class="note">Impala at ${impala.uris().stream().map(String::valueOf).collect(java.util.stream.Collectors.joining(", "))}</span>
  @endif
</div>
<div id="summary" data-live>
  @if(!view.problem().isEmpty())
    <p class="banner refused">${view.problem()}</p>
  @endif
  @if(hasRules && !impala.isUsed())
    <p class="banner would-refuse"><strong>Impala is told nothing.</strong> Set <code>impala.uris</code>, or <code>impala.dry-run: true</code>, in the settings. Partitions are added all the same.</p>
  @endif
  @if(hasRules && !view.watcher().isEmpty())
    <p class="note">Watched by the guard at ${view.watcher()}</p>
  @endif
  <div class="tiles">
    <div class="tile paced"><span>Tables</span><strong>${Values.format(view.tables().size())}</strong><small>under freshness rules</small></div>
    <div class="tile ${view.lag().toSeconds() >= 60 ? "refused" : view.problem().isEmpty() && impala.isUsed() ? "served" : "uncountable"}"><span>Lag</span><strong>${PageFormats.span(view.lag())}</strong><small>${Values.format(view.pending())} pending</small></div>
    <div class="tile ${view.failing() > 0 ? "refused" : "uncountable"}"><span>Failing</span><strong>${Values.format(view.failing())}</strong><small>tables being retried or unanswered</small></div>
    <div class="tile ${view.findings() > 0 ? "would-refuse" : "uncountable"}"><span>To look at</span><strong>${Values.format(view.findings())}</strong><small>files and folders</small></div>
  </div>
</div>
<section id="tables" class="panel" data-live>
  <h2>Tables @if(view.tables().size() > FreshnessView.ROWS)<span class="note">the first ${FreshnessView.ROWS}, troubled ones first</span>@endif</h2>
  @if(!hasRules && view.tables().isEmpty())
    <p class="empty"><strong>No table is kept fresh.</strong> Add a rule under <code>freshness</code> in the policy.</p>
  @elseif(view.tables().isEmpty() && !view.problem().isEmpty())
    <p class="empty">The tables are not known until the metastore can be read.</p>
  @elseif(view.tables().isEmpty())
    <p class="empty">No table in the metastore matches the freshness rules.</p>
  @else
    <table class="stacked">
      <thead>
        <tr>
          <th scope="col">Table</th>
          <th scope="col">State</th>
          <th scope="col">Watch</th>
          <th scope="col">Last sweep</th>
          <th scope="col">Last roll</th>
          <th scope="col" class="number">Pending</th>
          <th scope="col" class="number">Lag</th>
        </tr>
      </thead>
      <tbody>
        @for(var status : view.tables().subList(0, Math.min(FreshnessView.ROWS, view.tables().size())))
          <tr>
            <td class="fold"><a href="${PageLinks.to("/freshness", "table", status.table().toString())}">${status.table().toString()}</a>
              @for(var problem : status.problems())
                <small class="toned refused">${problem}</small>
              @endfor
              @for(var finding : view.findingsOf(status))
                <small class="toned would-refuse">${finding.describe()}</small>
              @endfor
              @if(status.findingCount() > view.findingsOf(status).size())
                <small>and ${Values.format(status.findingCount() - view.findingsOf(status).size())} more</small>
              @endif
            </td>
            <td data-label="State"><span class="badge ${view.freshnessOf(status).tone()}">${view.freshnessOf(status).label()}</span></td>
            <td data-label="Watch">@if(!status.rule().isEmpty())${status.watch()}<small>${status.rule()}</small>@endif</td>
            <td data-label="Last sweep">@if(status.lastSweep() == null)<span class="note">none yet</span>@else@template.part.time(at = status.lastSweep())@endif</td>
            <td data-label="Last roll">@if(status.lastRoll() == null)<span class="note">none yet</span>@else@template.part.time(at = status.lastRoll())@endif</td>
            <td class="number" data-label="Pending">${Values.format(status.pending())}</td>
            <td class="number" data-label="Lag">${PageFormats.span(status.lag())}</td>
          </tr>
        @endfor
      </tbody>
    </table>
  @endif
</section>
<section id="statements" class="panel" data-live>
  <h2>${view.isNewest() ? "Latest" : "Older"} statements</h2>
  @if(view.statements().isEmpty() && view.inFlight().isEmpty())
    <p class="empty">None yet. One follows each roll, write or schema change.</p>
  @else
    <table class="stacked">
      <thead>
        <tr>
          <th scope="col">Statement</th>
          <th scope="col">Sent</th>
          <th scope="col" class="number">Took</th>
          <th scope="col" class="number">Result</th>
        </tr>
      </thead>
      <tbody>
        @for(var statement : view.inFlight())
          <tr>
            <td class="fold"><code>${statement.sql()}</code>@if(!statement.cause().isEmpty())<small>for ${statement.cause()}</small>@endif</td>
            <td data-label="Sent">@template.part.time(at = statement.sentAt())</td>
            <td class="number"></td>
            <td class="number" data-label="Result"><span class="badge would-refuse">in flight</span></td>
          </tr>
        @endfor
        @for(var entry : view.statements())
          <tr id="statement-${entry.id()}">
            <td class="fold"><code>${entry.sql()}</code>@if(!entry.cause().isEmpty())<small>for ${entry.cause()}</small>@endif<small class="toned refused">${entry.error()}</small></td>
            <td data-label="Sent">@template.part.time(at = entry.sentAt())</td>
            <td class="number" data-label="Took">${PageFormats.millis(entry.took().toNanos())}</td>
            <td class="number" data-label="Result"><span class="badge ${entry.result() == StatementResult.OK ? "served" : entry.result() == StatementResult.FAILED ? "refused" : "paced"}">${Values.format(entry.result())}</span>@if(entry.attempts() > 1)<small>${Values.format(entry.attempts())} times</small>@endif</td>
          </tr>
        @endfor
      </tbody>
    </table>
  @endif
  @if(!view.isNewest() || view.hasOlder())
    <nav class="pager" aria-label="Pages of statements">
      @if(!view.isNewest())
        <a class="button" href="${PageLinks.to("/freshness", "table", view.table())}#statements">Newest</a>
      @endif
      @if(view.hasOlder())
        <a class="button" rel="next" href="${PageLinks.to("/freshness", "table", view.table(), "before", Long.toString(view.statements().get(view.statements().size() - 1).id()))}#statements">Older</a>
      @endif
    </nav>
  @endif
</section>
<div id="added" data-live>
  @if(!view.added().isEmpty())
    <section class="panel">
      <h2>Partitions that the guard added <span class="note">the latest, each for a new file in a new folder</span></h2>
      <table class="stacked">
        <thead><tr><th scope="col">Partition</th><th scope="col" class="number">Added</th></tr></thead>
        <tbody>
          @for(var added : view.added())
            <tr>
              <td class="fold">${added.table().toString()} <code>${added.folder()}</code></td>
              <td class="number" data-label="Added">@template.part.time(at = added.addedAt())</td>
            </tr>
          @endfor
        </tbody>
      </table>
    </section>
  @endif
</div>
