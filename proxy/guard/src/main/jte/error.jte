@param io.hmsguard.admin.PageHeader header
@param String title
@param String message
@template.layout(header = header, title = title, content = @`
    <section id="error" class="panel empty" data-live>
        <h1>${title}</h1>
        <p>${message}</p>
        <p><a href="/">Back to the overview</a></p>
    </section>
`)
