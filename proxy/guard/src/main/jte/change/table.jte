@param String table
<p><a href="${io.hmsguard.admin.PageLinks.to("/changes", "table", table)}">See who has changed this table</a></p>
