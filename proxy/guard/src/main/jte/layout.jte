@import io.hmsguard.admin.PageHeader
@param PageHeader header
@param String title
@param gg.jte.Content content
<!doctype html>
<html lang="en">
@template.head(title = title)
<body>
<a class="skip" href="#main">Skip to the content</a>
<header class="top">
    <a class="brand" href="/"><img src="/assets/logo.svg" alt="" width="22" height="22">hms-guard</a>
    <nav aria-label="Pages">
        <a href="/" aria-current="${header.current("/")}">Overview</a>
        <a href="/incidents" aria-current="${header.current("/incidents")}">Incidents</a>
        @for(var link : header.featureLinks())
            <a href="${link.path()}" aria-current="${header.current(link.path())}">${link.title()}</a>
        @endfor
        <a href="/policy" aria-current="${header.current("/policy")}">Policy</a>
    </nav>
    <form class="find" action="/incidents" method="post" role="search">
        <input id="find" type="search" name="q" placeholder="Error, id, table or user" aria-label="Find an incident" aria-keyshortcuts="/">
        <kbd aria-hidden="true">/</kbd>
    </form>
    <button id="live" class="live" type="button" title="Pause or resume live updates" hidden>Live</button>
    @if(header.signedIn())
        <form action="/logout" method="post"><button class="quiet">Sign out</button></form>
    @endif
</header>
<main id="main" tabindex="-1">
    <p id="outdated" class="banner refused" role="alert" hidden><strong></strong> This page shows how things were at <time></time>.</p>
    <div id="warnings" data-live>
        @if(!header.health().up())
            <p class="banner refused"><strong>No metastore answers the guard.</strong> ${header.health().detail()}</p>
        @elseif(!header.health().detail().isEmpty())
            <p class="banner would-refuse"><strong>Not every metastore answers.</strong> New connections go to the others. ${header.health().detail()}</p>
        @endif
        @for(String problem : header.credentialProblems())
            <p class="banner would-refuse"><strong>The guard's credentials need attention:</strong> ${problem}</p>
        @endfor
        @if(header.policyIsBroken())
            <p class="banner would-refuse"><strong>The policy file is broken.</strong> The last good policy stays in force. <a href="/policy">See what is wrong</a></p>
        @endif
        @if(!header.storeProblem().isEmpty())
            <p class="banner would-refuse"><strong>Incidents are not being stored.</strong> Calls are served and guarded as before. ${header.storeProblem()}</p>
        @endif
        @for(var banner : header.banners())
            ${banner}
        @endfor
    </div>
    ${content}
</main>
<script type="module" src="/assets/live.js"></script>
</body>
</html>
