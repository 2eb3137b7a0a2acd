@import io.hmsguard.config.Values
@import io.hmsguard.doctor.Severity
@import java.time.temporal.ChronoUnit
@param io.hmsguard.doctor.DoctorReport report
<!doctype html>
<html lang="en">
<head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="color-scheme" content="light dark">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
    <title>Warehouse check-up · hms-guard</title>
    @template.doctor.style()
</head>
<body>
<main>
    <h1>Warehouse check-up</h1>
    <p>${report.subject().describe()}</p>
    <p class="muted">${report.extent()} · ${report.time().truncatedTo(ChronoUnit.SECONDS).toString()} · hms-guard doctor</p>
    @if(!report.finished())
        <p class="card error">The metastore was lost during the run, so this report is not complete.</p>
    @endif
    @if(report.findings().isEmpty())
        <p class="card healthy">Nothing found.</p>
    @else
        <nav>
            @for(Severity severity : Severity.values())
                <a class="card ${Values.format(severity)}" href="#${Values.format(severity)}"><b>${Values.format(report.findings(severity).size())}</b> ${severity.heading()}</a>
            @endfor
        </nav>
    @endif
    @for(String advice : report.advice())
        <p class="card advice">${advice}</p>
    @endfor
    @for(Severity severity : Severity.values())
        @if(!report.findings(severity).isEmpty())
            <h2 id="${Values.format(severity)}">${severity.heading()}</h2>
            @for(io.hmsguard.doctor.DoctorFinding finding : report.findings(severity))
                @template.doctor.finding(finding = finding)
            @endfor
        @endif
    @endfor
</main>
</body>
</html>
