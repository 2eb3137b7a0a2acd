@param java.time.Instant at
<time datetime="${at.toString()}">${io.hmsguard.admin.PageFormats.time(at)}</time>