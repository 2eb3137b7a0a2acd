@import io.hmsguard.config.Values
@import io.hmsguard.doctor.CoarserLayouts
@param io.hmsguard.doctor.DoctorFinding finding
<article class="card ${Values.format(finding.severity())}">
    <h3>${finding.table()} <span>${Values.format(finding.fault())}</span></h3>
    <p>${finding.summary()}</p>
    @if(!finding.examples().shown().isEmpty())
        <ul>
            @for(String example : finding.examples().shown())
                <li>${example}</li>
            @endfor
            @if(finding.examples().more() > 0)
                <li class="muted">and ${Values.format(finding.examples().more())} more</li>
            @endif
        </ul>
    @endif
    !{CoarserLayouts layouts = finding.layouts();}
    @if(layouts != null)
        <div class="figures">
            <table>
                <tr><th>Key</th><th>Distinct values</th></tr>
                @for(CoarserLayouts.KeyCardinality key : layouts.keys())
                    <tr><td>${key.name()}</td><td>${Values.format(key.values())}</td></tr>
                @endfor
            </table>
            <table>
                <tr><th>Layout</th><th>Partitions</th></tr>
                <tr class="muted"><td>as it is</td><td>${Values.format(layouts.partitions())}</td></tr>
                @for(CoarserLayouts.CoarserLayout layout : layouts.coarser())
                    <tr><td>${layout.description()}</td><td>${Values.format(layout.partitions())}</td></tr>
                @endfor
            </table>
        </div>
    @endif
    <p><b>Remedy:</b> ${finding.remedy()}</p>
</article>
