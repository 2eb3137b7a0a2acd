@param java.time.Instant at
<time datetime="${at.toString()}">${io.hmsguard.admin.Show.time(at)}</time>
