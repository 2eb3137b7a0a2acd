@param String next
@param Boolean failed
<!doctype html>
<html lang="en">
@template.head(title = "Sign in")
<body>
<main class="login">
    <form class="panel" method="post" action="/login">
        <h1 class="brand"><img src="/assets/logo.svg" alt="" width="28" height="28">hms-guard</h1>
        @if(failed)
            <p class="banner refused" role="alert">That is not the admin token.</p>
        @endif
        <label>Admin token <input type="password" name="token" autocomplete="current-password" required autofocus></label>
        <input type="hidden" name="next" value="${next}">
        <button class="primary">Sign in</button>
        <p class="note">It is in the file that <code>admin.token-file</code> names, or else in <code>admin.token</code> in the state folder.</p>
    </form>
</main>
</body>
</html>
