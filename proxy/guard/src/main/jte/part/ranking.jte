@import io.hmsguard.admin.Ranking
@import io.hmsguard.admin.PageFormats
@import io.hmsguard.config.Values
@import io.hmsguard.incident.Verdict
@param Ranking ranking
<section class="panel">
    <h2>${ranking.title()} <span class="note">by refusals</span></h2>
    @if(ranking.entries().isEmpty())
        <p class="empty">Nothing yet.</p>
    @else
        <ol class="ranking">
            @for(Ranking.RankingLine entry : ranking.entries())
                <li>
                    <a href="${entry.link()}">${entry.name()}</a>
                    !{long others = entry.totals().incidents() - entry.totals().refused();}
                    <span class="note">${others == 0 ? "" : Values.format(others) + (others == 1 ? " other incident, " : " other incidents, ")}${Values.format(entry.totals().of(Verdict.SERVED).calls())} served</span>
                    <strong>${Values.format(entry.totals().refused())}</strong>
                    <svg aria-hidden="true">
                        <rect class="noted" width="${PageFormats.percent(entry.totals().incidents(), ranking.most())}" height="100%"></rect>
                        <rect class="stopped" width="${PageFormats.percent(entry.totals().refused(), ranking.most())}" height="100%"></rect>
                    </svg>
                </li>
            @endfor
        </ol>
    @endif
</section>
