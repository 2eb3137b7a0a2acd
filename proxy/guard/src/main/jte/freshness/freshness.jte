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
    <div class="tile ${view.lag().toSeconds() >= 60 ? "refused" : "served"}"><span>Lag</span><strong>${PageFormats.span(view.lag())}</strong><small>${Values.format(view.pending())} pending</small></div>
    <div class="tile ${view.failing() > 0 ? "refused" : "uncountable"}"><span>Failing</span><strong>${Values.format(view.failing())}</strong><small>tables being retried</small></div>
    <div class="tile ${view.findings() > 0 ? "would-refuse" : "uncountable"}"><span>To look at</span><strong>${Values.format(view.findings())}</strong><small>files and folders</small></div>
  </div>
</div>
<section id="tables" class="panel" data-live>
  <h2>Tables @if(view.tables().size() > FreshnessView.ROWS)<span class="note">the first ${FreshnessView.ROWS}, troubled ones first</span>@endif</h2>
  @if(!hasRules && view.tables().isEmpty())
    <p class="empty"><strong>No table is kept fresh.</strong> Add a rule under <code>freshness</code> in the policy.</p>
  @elseif(view.tables().isEmpty())
    <p class="empty">No table in the metastore matches the freshness rules.</p>
  @else
    <table>
      <thead>
        <tr>
          <th scope="col">Table</th>
          <th scope="col" class="wide">Watch</th>
          <th scope="col">Last roll</th>
          <th scope="col" class="number wide">Pending</th>
          <th scope="col" class="number">Lag</th>
        </tr>
      </thead>
      <tbody>
        @for(var status : view.tables().subList(0, Math.min(FreshnessView.ROWS, view.tables().size())))
          <tr>
            <td class="clip"><a href="${PageLinks.to("/freshness", "table", status.table().toString())}">${status.table().toString()}</a>
              @for(var problem : status.problems())
                <small class="fold toned refused">${problem}</small>
              @endfor
              @for(var finding : view.findingsOf(status))
                <small class="fold toned would-refuse">${finding.describe()}</small>
              @endfor
              @if(status.findingCount() > view.findingsOf(status).size())
                <small>and ${Values.format(status.findingCount() - view.findingsOf(status).size())} more</small>
              @endif
            </td>
            <td class="wide">${status.watch()}<small>${status.rule()}</small></td>
            <td class="fold">@if(status.lastRoll() == null)<span class="note">none yet</span>@else@template.part.time(at = status.lastRoll())@endif</td>
            <td class="number wide">${Values.format(status.pending())}</td>
            <td class="number">@if(status.pending() == 0 && status.hasUnreadFiles())<span class="badge would-refuse">files unread</span>@elseif(status.pending() == 0)<span class="badge served">fresh</span>@else${PageFormats.span(status.lag())}@endif</td>
          </tr>
        @endfor
      </tbody>
    </table>
  @endif
</section>
<section id="statements" class="panel" data-live>
  <h2>Latest statements</h2>
  @if(view.statements().isEmpty())
    <p class="empty">None yet. One follows each roll, write or schema change.</p>
  @else
    <table>
      <thead>
        <tr>
          <th scope="col">Statement</th>
          <th scope="col" class="wide">Sent</th>
          <th scope="col" class="number wide">Took</th>
          <th scope="col" class="number">Result</th>
        </tr>
      </thead>
      <tbody>
        @for(var entry : view.statements())
          <tr>
            <td class="fold"><code>${entry.sql()}</code><small class="toned refused">${entry.error()}</small></td>
            <td class="wide">@template.part.time(at = entry.sentAt())</td>
            <td class="number wide">${PageFormats.millis(entry.took().toNanos())}</td>
            <td class="number"><span class="badge ${entry.result() == StatementResult.OK ? "served" : entry.result() == StatementResult.FAILED ? "refused" : "paced"}">${Values.format(entry.result())}</span></td>
          </tr>
        @endfor
      </tbody>
    </table>
  @endif
</section>
